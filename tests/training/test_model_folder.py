import errno
import json
import shutil
from dataclasses import replace

import pytest

import hybridtag
from hybridtag.crf.weights import Weights
from hybridtag.errors import ModelError, OutputError
from hybridtag.model import Model

FILES = ["model.json", "words.bin", "guesser.bin", "morphology.bin", "units.bin"]


def contents(folder):
    return {file.relative_to(folder): file.is_file() and file.read_bytes() for file in folder.rglob("*")}


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "altered"])
def test_a_damaged_file_is_named(copy, name, damage):
    data, middle = (copy / name).read_bytes(), (copy / name).stat().st_size // 2
    (copy / name).unlink()
    if damage != "missing":
        altered = data[:middle] + bytes([data[middle] ^ 0x80]) + data[middle + 1 :]
        (copy / name).write_bytes({"empty": b"", "truncated": data[:middle], "altered": altered}[damage])
    with pytest.raises(ModelError, match=name):
        hybridtag.load(model=copy)


def test_files_of_two_models_do_not_mix(copy, train):
    shutil.copy(train("reseeded", "seed = 5") / "morphology.bin", copy)
    with pytest.raises(ModelError, match="another model"):
        hybridtag.load(model=copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "upgrade hybridtag"), ({"format": "1"}, "damaged"), ({"crc32": {}}, "damaged")],
)
def test_a_newer_or_edited_manifest_is_refused(run, copy, change, message):
    manifest = copy / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change))
    result = run("info", "-m", copy)
    assert result.exit_code == 1 and message in result.stderr


def test_loading_and_saving_change_nothing(model, tmp_path):
    Model.load(model).save(tmp_path / "saved")
    assert contents(tmp_path / "saved") == contents(model)


def test_saving_replaces_a_model_without_harm_to_its_readers(copy):
    reader = hybridtag.load(model=copy)
    replace(Model.load(copy), name="newer", units=None).save(copy)
    assert hybridtag.load(model=copy).name == "newer" and not (copy / "units.bin").exists()
    assert reader("Marko vidi kuće.").entities[0].text == "Marko"


def test_a_failed_save_leaves_the_old_model(copy, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(copy.parent)
    monkeypatch.setattr(Weights, "save", fill_the_disk)
    with pytest.raises(OutputError, match="No space"):
        Model.load(copy).save(copy)
    assert contents(copy.parent) == before


@pytest.mark.parametrize("names", [["thesis.txt"], ["model.json"], [*FILES, "notes.txt"]])
def test_a_foreign_folder_is_never_replaced(run, data, model, tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for target in (tmp_path, tmp_path / names[0], tmp_path / "no" / "parent"):
        with pytest.raises(OutputError):
            Model.load(model).save(target)
    result = run("train", data / "toy.toml", "-o", tmp_path)
    assert result.exit_code == 1 and "Reading the corpora" not in result.stderr
    assert contents(tmp_path) == before
