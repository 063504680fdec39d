import pytest

import hybridtag


@pytest.fixture(scope="session")
def tagger():
    return hybridtag.load("sr")


@pytest.fixture(scope="session")
def tag(run, tagger, tmp_path_factory):
    """Tag one file with this content and name, by the command, with a tagger that is loaded once."""
    folder = tmp_path_factory.mktemp("inputs")
    load = hybridtag.load

    def tag(content, *options, name="in.txt", exit_code=0):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(hybridtag, "load", lambda **how: load(**how) if "--confidence" in options else tagger)
            result = run("tag", path, *options)
        assert result.exit_code == exit_code, result.stderr
        return result if exit_code else result.stdout_bytes.decode()

    return tag
