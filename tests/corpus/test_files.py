import fsspec
import pytest

from dcse_dist.corpus.files import find_files
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.errors import InputError
from tests.corpus.samples import texts


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ["b.txt", "a [1].txt", "sub/c.csv", ".hidden", ".git/d.txt"]:
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text("Hello.")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "texts"


def test_inputs_keep_their_order_without_repeats_or_hidden_files(folder):
    expected = [str(folder / name) for name in ["sub/c.csv", "a [1].txt", "b.txt"]]
    assert find_files(["texts/**/*.csv", "texts"]) == expected


def test_a_name_with_brackets_is_not_a_glob(folder):
    (path,) = find_files(["texts/a [1].txt"])
    assert texts(read_file(path, ReadOptions())) == ["Hello."]


def test_linked_folders_are_followed_once(folder, tmp_path):
    (tmp_path / "links").mkdir()
    (tmp_path / "links/sub").symlink_to(folder / "sub")
    (folder / "sub/loop").symlink_to(folder / "sub")
    assert find_files(["links"]) == [str(tmp_path / "links/sub/c.csv")]


@pytest.mark.parametrize("pattern", ["memory://bucket/news", "memory://bucket/news/", "memory://bucket/n*/*"])
def test_urls_stay_urls(pattern):
    fsspec.filesystem("memory").pipe({"/bucket/news/a.txt": b"Hello.", "/bucket/news/.b": b"No."})
    assert find_files([pattern]) == ["memory://bucket/news/a.txt"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "no such file"), ("*.xml", "no file matches"), ("void", "has no files"), ("s4://a", "s4")],
)
def test_nothing_found_is_an_error(folder, name, message):
    (folder.parent / "void").mkdir()
    with pytest.raises(InputError, match=message):
        find_files([name])
