from importlib import metadata

from spanbench.framework.running.cache.sources import Code, Sources


def test_a_library_counts_by_its_version_where_its_module_has_another_name(write):
    code, script = Code(), write("tagger.py", "import yaml, pycrfsuite\n")
    Sources().add_script(code, script.absolute())
    expected = {f"{name}=={metadata.version(name)}".lower() for name in ("PyYAML", "python-crfsuite")}
    assert {library.lower().replace("_", "-") for library in code.libraries} == expected
    assert code.files == {script.absolute()}
