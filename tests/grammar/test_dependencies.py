"""The files that dictionaries and grammars lead to."""

from hybridtag.lexicon.dependencies import files_read


def test_includes_are_followed_through_a_circle_and_past_a_missing_file(write):
    files = [
        write("inc/a/main.txt", 'include "gone.grammar"\ninclude "../b/words.grammar"  # shared'),
        write("inc/b/words.grammar", 'include "../a/main.txt"\ninclude "more.list"'),
        write("inc/b/more.list", "a = ("),
    ]
    write("inc/b/unused.grammar", "a = b")
    assert files_read(files[:1]) == sorted(files)


def test_a_cascade_leads_to_its_graphs_and_their_subgraphs(write, graph):
    files = [
        write("csc/all.csc", '"C:\\x\\first.fst2" Merge\n"off.fst2" Merge Disabled'),
        graph("<N-Hum>+:sub:Second/out", ":Gone", name="csc/first"),
        graph("::third", name="csc/sub/second"),
        graph("a", name="csc/third"),
    ]
    graph("a", name="csc/off")
    assert files_read(files[:1]) == sorted(files)


def test_dictionaries_lead_to_their_companions(write, graph):
    named = [
        write("d/x.bin", "\0"),
        write("d/y.open", 'include "z.part"'),
        write("d/c.delac", ""),
        write("A.txt", "Aa"),
    ]
    others = [write(name, "") for name in ("d/x.inf", "d/z.part", "d/n.delas", "infl/Morphology.txt", "infl/s/N1.grf")]
    assert files_read([*named, "gone.dic"], inflection_dir=others[3].parent) == sorted(named + others)


def test_a_folder_gives_its_sources_but_the_excluded(write):
    source, output = write("f/a.dic", "a,.N"), write("f/out.lex", "")
    write("f/notes.txt", "")
    assert files_read([source.parent], exclude=[output]) == [source]
