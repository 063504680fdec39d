import multiprocessing
import threading

import pytest

import hybridtag


def tag_in_child(tagger):
    raise SystemExit(tagger("Radi u Novom Sadu.").entities[0].lemma != "Novi Sad")


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_child_forked_while_another_thread_tags_can_tag():
    tagger, busy, stop = hybridtag.load(), threading.Event(), threading.Event()

    def keep_tagging():
        while not stop.is_set():
            tagger("Pas spava u kući. " * 2000).to_conllu()
            busy.set()

    thread = threading.Thread(target=keep_tagging)
    thread.start()
    children = [multiprocessing.get_context("fork").Process(target=tag_in_child, args=[tagger]) for _ in range(6)]
    try:
        busy.wait()
        for child in children:
            child.start()
            child.join(120)
            assert child.exitcode == 0
    finally:
        stop.set()
        thread.join()
        for child in filter(multiprocessing.process.BaseProcess.is_alive, children):
            child.kill()
