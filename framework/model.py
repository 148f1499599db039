"""Documents, with the mentions and layers that they hold: the typed view of a CAS that components work with."""

from collections.abc import Callable, Container, Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING

from spanbench.framework.mentions import UNLABELED as UNLABELED
from spanbench.framework.mentions import AttributeValue as AttributeValue
from spanbench.framework.mentions import Layer as Layer
from spanbench.framework.mentions import Mention as Mention
from spanbench.framework.mentions import Quote as Quote
from spanbench.framework.mentions import Relation as Relation
from spanbench.framework.mentions import Span as Span
from spanbench.framework.mentions import layer_of as layer_of
from spanbench.framework.mentions import moved as moved
from spanbench.framework.mentions import new_mention as new_mention
from spanbench.framework.mentions import plain_mentions as plain_mentions
from spanbench.framework.notebook import document_html
from spanbench.framework.origins import Origin
from spanbench.framework.tokens import Tokens

if TYPE_CHECKING:
    from cassis import Cas

    from spanbench.framework.uima.external import ExternalAnnotations

GOLD = "gold"
ALTERNATIVES = "alternatives"
RESERVED_LAYERS = (GOLD, ALTERNATIVES)
# The layer whose `ids` are the gold terms of a whole corpus. It lies on the first document; no engine can read it.
GOLD_TERMS = "gold terms"
# Metadata whose key starts so goes only where the gold layer goes, and so never to an engine.
GOLD_METADATA = "gold."
# A document with "yes" under this key of its metadata has a sentence a line, and engines get one at a time.
UNRELATED_SENTENCES = "sentences.unrelated"


def _tells_gold(key: object) -> bool:
    return str(key).startswith(GOLD_METADATA)


class Deferred:
    """External annotations that are built once, when they are first asked for. `build` must survive pickling."""

    def __init__(self, build: Callable[[], "ExternalAnnotations"]) -> None:
        self._source: Callable[[], ExternalAnnotations] | ExternalAnnotations = build

    def built(self) -> "ExternalAnnotations":
        if callable(self._source):
            self._source = self._source()
        return self._source


class Document:
    """A text with named layers, each written once.

    An engine gets a document that holds only the layers it declared, as `inputs`.
    """

    __slots__ = (
        "_cas",
        "_external",
        "_input_names",
        "_layers",
        "_notes",
        "has_text",
        "id",
        "metadata",
        "origin",
        "own_tokens",
        "text",
    )

    def __init__(
        self,
        id: str,
        text: str | None,
        *,
        gold: Iterable[Mention | Relation] | None = None,
        metadata: Mapping[str, str] | None = None,
    ) -> None:
        self.id = id
        self.text = text or ""
        self.has_text = text is not None
        self.metadata: Mapping[str, str] = metadata or {}
        self._external: ExternalAnnotations | Deferred | None = None
        # Gives the tokens of the file that the document came from, if that has any. No engine sees them.
        self.own_tokens: Tokens | None = None
        # Where its gold stands in the files, if a consumer asks for that. No engine sees it.
        self.origin: Origin | None = None
        self._layers: dict[str, Layer] = {}
        self._input_names: tuple[str, ...] = ()
        self._notes: list[tuple[str, str]] = []
        self._cas: Cas | None = None
        if gold is not None:
            self.add_layer(GOLD, gold)

    def __repr__(self) -> str:
        return f"<Document {self.id!r}: {len(self.text)} characters, layers {list(self._layers)}>"

    def _repr_html_(self) -> str:
        return document_html(str(self.id), self.text, self._layers)

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        # A cassis CAS cannot be pickled; it is rebuilt from the layers on first use.
        return None, {name: getattr(self, name) for name in self.__slots__} | {"_cas": None}

    @property
    def layers(self) -> Mapping[str, tuple[Mention, ...]]:
        """The mentions of each layer."""
        return MappingProxyType({name: layer.mentions for name, layer in self._layers.items()})

    @property
    def gold(self) -> tuple[Mention, ...]:
        """The gold mentions. An engine's document never has any."""
        return self.layer(GOLD).mentions if GOLD in self._layers else ()

    @property
    def inputs(self) -> tuple[tuple[Mention, ...], ...]:
        """The layers that an engine declared, in the order of its `in`."""
        return tuple(self._layers[name].mentions for name in self._input_names)

    @property
    def relations(self) -> Mapping[str, tuple[Relation, ...]]:
        """The relations of each layer."""
        return MappingProxyType({name: layer.relations for name, layer in self._layers.items()})

    @property
    def gold_relations(self) -> tuple[Relation, ...]:
        """The gold relations. An engine's document never has any."""
        return self.layer(GOLD).relations if GOLD in self._layers else ()

    @property
    def input_relations(self) -> tuple[tuple[Relation, ...], ...]:
        """The relations of the layers that an engine declared, in the order of its `in`."""
        return tuple(self._layers[name].relations for name in self._input_names)

    @property
    def cas(self) -> "Cas":
        """The document as a `cassis.Cas`, built on first use."""
        if self._cas is None:
            from spanbench.framework.uima.building import build_cas

            self._cas = build_cas(self.id, self.text, self.metadata, self._layers, self.external)
        return self._cas

    @property
    def external(self) -> "ExternalAnnotations | None":
        """Annotations of other type systems that came with the document. Those of a file are built on first use."""
        return self._external.built() if isinstance(self._external, Deferred) else self._external

    @external.setter
    def external(self, annotations: "ExternalAnnotations | Deferred | None") -> None:
        self._external = annotations

    @property
    def foreign(self) -> "ExternalAnnotations | None":
        """Release 0.1's name for `external`."""
        return self.external

    @foreign.setter
    def foreign(self, annotations: "ExternalAnnotations | None") -> None:
        self.external = annotations

    def copy(self, *, without: Container[str] = ()) -> "Document":
        """A document with the same layers, to which more can be added without touching this one."""
        copy = self.view(name for name in self._layers if name not in without)
        copy._input_names, copy.own_tokens = (), self.own_tokens
        if GOLD not in without:
            # Also plain text, which has no gold layer for its metadata to go with.
            copy.metadata, copy.origin = dict(self.metadata), self.origin
        return copy

    def note(self, kind: str, example: str = "") -> None:
        """For engines: count something dropped or repaired. `kind` is a plural phrase, such as "names cut short"."""
        self._notes.append((kind, example))

    def release_cas(self) -> None:
        """Forget the CAS, which weighs some 180 bytes a character. It is rebuilt if it is used again."""
        self._cas = None

    def has_layer(self, name: str) -> bool:
        return name in self._layers

    def layer(self, name: str) -> Layer:
        """A whole layer: its mentions and relations, its document-level identifiers, and whether it was answered."""
        return self._layers[name]

    def add_layer(self, name: str, content: Layer | Iterable[Mention | Relation]) -> None:
        if name in self._layers:
            raise ValueError(f"document {self.id!r} already has a layer {name!r}; layers are written once")
        self._layers[name] = content if isinstance(content, Layer) else layer_of(content)
        self._cas = None

    def view(self, names: Iterable[str]) -> "Document":
        """A copy that holds just these layers, as its `inputs`."""
        names = tuple(names)
        shown = {key: value for key, value in self.metadata.items() if GOLD in names or not _tells_gold(key)}
        view = Document(self.id, self.text if self.has_text else None, metadata=shown)
        view._input_names = names
        view._layers = {name: self._layers[name] for name in view._input_names}
        view._external = self._external
        return view
