"""An output as a consumer."""

from dataclasses import dataclass, field
from typing import ClassVar

from spanbench.consumers.writers.output import Output
from spanbench.framework.components import Consumer, Context
from spanbench.framework.input.file_names import FileNames
from spanbench.framework.model import GOLD, Document
from spanbench.framework.storage.staging import storing

_INVENTED = "invented strings, which are no spans and are not written; the export scores higher without them"
_INVENTED_ARGUMENT = "relations of invented strings, which are not written; the export scores higher without them"
_GAPS = "unanswered sentences, written as having no mentions"


@dataclass
class Writer(Consumer):
    """Writes the gold and the consumer's layers: together if the format holds layers, and else each on its own."""

    output: ClassVar[type[Output]]

    _outputs: dict[str, Output] = field(default_factory=dict, init=False, repr=False)
    _names: FileNames = field(default_factory=FileNames, init=False, repr=False)

    def consume(self, document: Document, context: Context) -> None:
        chosen = document.view(())
        for name in filter(document.has_layer, dict.fromkeys([GOLD, *context.layers])):
            layer = document.layer(name)
            spans = tuple(mention for mention in layer.mentions if not mention.is_invented)
            left_out = len(layer.mentions) - len(spans)
            context.notes.about(name).count(_INVENTED, f"document {document.id}", times=left_out)
            links = tuple(link for link in layer.relations if not any(end.is_invented for end in link.mentions))
            left_out = len(layer.relations) - len(links)
            context.notes.about(name).count(_INVENTED_ARGUMENT, f"document {document.id}", times=left_out)
            context.notes.about(name).count(_GAPS, f"document {document.id}", times=len(layer.gaps))
            chosen.add_layer(name, layer._replace(mentions=spans, relations=links))
        chosen.metadata = document.metadata
        # The mark travels with the export: in the metadata of a file of all layers, or in the name of a layer's own.
        if self.output.holds_layers and (marked := [name for name in chosen.layers if name in context.oracles]):
            chosen.metadata = {**document.metadata, "oracle": ", ".join(marked)}
        with storing(f"the files of consumer '{context.name}'"):
            if self.output.holds_layers:
                if not self._outputs:
                    self._outputs[GOLD] = self.output(context.folder, context.notes)
                self._outputs[GOLD].add(chosen)
            for name in chosen.layers:
                if not self.output.holds_layers:
                    self._add_layer(chosen, name, context)
                elif not chosen.layer(name).answered:
                    context.notes.about(name).count("unanswered documents, written as having no mentions", document.id)

    def end(self, context: Context) -> None:
        with storing(f"the files of consumer '{context.name}'"):
            for output in self._outputs.values():
                output.close()

    def _add_layer(self, document: Document, name: str, context: Context) -> None:
        if name not in self._outputs:
            path = context.folder / (
                self._names.stem(name) + ".oracle" * (name in context.oracles) + self.output.suffix
            )
            self._outputs[name] = self.output(path, context.notes.about(name))
        if document.layer(name).answered:
            self._outputs[name].add(document, name)
        else:
            context.notes.about(name).count("unanswered documents, left out", document.id)
