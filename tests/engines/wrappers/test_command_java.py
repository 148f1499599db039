import os
import shutil
import subprocess
from pathlib import Path

import pytest

from spanbench import Document, EngineError, Mention
from spanbench.framework.running.execution import run_engine
from spanbench.framework.steps import Step

SOURCES = Path(__file__).parent / "uima"
UIMA = Path("/usr/share/java/uimaj-core.jar")
OPENNLP = Path("/usr/share/java/opennlp-tools.jar")
FOLDERS = ["{input_folder}", "{output_folder}"]


@pytest.fixture(scope="module")
def annotator(require, tmp_path_factory):
    """annotator(type) is the argument list of a Java annotator that writes this type."""
    require(UIMA.exists() and shutil.which("javac"), "needs a JDK and libuima-core-java")
    classes = tmp_path_factory.mktemp("classes")
    subprocess.run(["javac", "-cp", UIMA, "-d", classes, SOURCES / "Symbols.java"], check=True)
    return lambda type: ["java", f"-Dtype={type}", "-cp", f"{UIMA}{os.pathsep}{classes}", "Symbols", *FOLDERS]


@pytest.mark.slow
def test_a_uima_annotator_with_its_own_type(annotator, engine, tag):
    own = {"typesystem": SOURCES / "types.xml", "options": {"type": "Symbol"}}
    made = engine("command", run=annotator("org.example.Symbol"), input="xmi", output="xmi", **own)
    tagged = tag(made, "😀 <β> p53\r\n\f\0IL2", "", "None.", *["Rb1"] * 10)
    assert tagged == [[(6, "p53", "gene"), (13, "IL2", "gene")], [], [], *[[(0, "Rb1", "gene")]] * 10]
    assert tagged.notes == []


@pytest.mark.slow
def test_input_layers_are_not_taken_for_the_answer(annotator, engine):
    made = engine("command", run=annotator("spanbench.Mention"), input="xmi", output="xmi")
    documents = [Document(text, text, gold=[Mention(0, 1, "secret")]) for text in ("a p53", "a word")]
    for document in documents:
        document.add_layer("tokens", [Mention(0, 1, "Token")])
    layers = run_engine(Step("e", made, ("tokens",)), documents)
    assert [[mention[:3] for mention in layer.mentions] for layer in layers] == [[(2, 5, "gene")], []]


def test_a_missing_xmi_file_is_an_error(program, tag):
    source = "import shutil; shutil.copytree(*sys.argv[1:], dirs_exist_ok=True); os.remove(sys.argv[2] + '/2.xmi')"
    with pytest.raises(EngineError, match="lacks document 'd2'"):
        tag(program(source, *FOLDERS, input="xmi", output="xmi"), "p53", "p21")


@pytest.mark.slow
def test_opennlp(require, engine, tag, write):
    require(OPENNLP.exists() and shutil.which("java"), "needs libapache-opennlp-java")
    write("train.txt", "We saw ( <START:gene> IL - 2 <END> ) there .\n\nNothing was seen .\n\n" * 30)
    java = ["java", "-cp", str(OPENNLP), "opennlp.tools.cmdline.CLI"]
    training = ["TokenNameFinderTrainer", "-lang", "en", "-model", "gene.bin", "-data", "train.txt"]
    subprocess.run([*java, *training], check=True, capture_output=True)
    settings = {"input": "sentences", "tokenize": True, "blank_lines": True, "output": "inline"}
    made = engine("command", run=[*java, "TokenNameFinder", "gene.bin"], skip=["Execution time:"], **settings)
    assert tag(made, "Nothing was seen. We saw (IL-2) there.", "Nothing was seen.") == [[(26, "IL-2", "gene")], []]
