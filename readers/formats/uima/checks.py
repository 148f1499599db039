"""What is checked in every CAS file, also of the structures that are never built."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.framework.notes import Notes
from spanbench.framework.uima.tabled_cas import EDGES, CasTables, StructureTable, TabledCas, targets_in
from spanbench.framework.uima.type_table import ANNOTATION, short_name


def unusable(problem: str) -> CorpusError:
    hint = "Check that the file is whole, and that its type system belongs to it."
    return CorpusError(f"is not a usable CAS: {problem}", hint=hint)


@contextmanager
def loading(file: File) -> Iterator[None]:
    try:
        yield
    except CorpusError as error:
        raise error.at(file.path) from None
    except MemoryError:
        raise
    except Exception as error:  # Any part of a CAS may be missing or of the wrong kind, and cassis has its own errors.
        raise unusable(repr(error)).at(file.path) from None


def checked(data: CasTables, file: File, is_scored: Callable[[tuple[str, ...]], bool], notes: Notes) -> TabledCas:
    """`is_scored` tells from a type and its supertypes whether its annotations may become mentions."""
    try:
        cas = TabledCas(data)
    except KeyError as error:
        raise unusable(f"a view lists {error}, and nothing has that id") from None
    if len({sofa.sofaID for sofa in data.sofas.values()}) < len(data.sofas):
        raise unusable("two sofas have the same name")
    for table in data.tables:
        for name, column in table.references.items():
            if lost := [id for id in targets_in(column) if id not in cas.places]:
                raise unusable(f"{short_name(table.type)}.{name} refers to {lost[0]}, and nothing has that id")
        if lost := sorted(set(table.sofas).difference(data.sofas)):
            raise unusable(f"a {short_name(table.type)} belongs to the sofa {lost[0]}, and no sofa has that id")
    if len(data.sofas) > 1:
        _follow_views(cas)
    unindexed = set(cas.places).difference(*(sofa.members for sofa in cas.sofas))
    for place, times in sorted(Counter(map(cas.places.__getitem__, unindexed)).items()):
        if "end" in (table := data.tables[place]).values:
            notes.count("annotations that are in no view's index, not read", short_name(table.type), times=times)
    for table in data.tables:
        lineage = cas.type_table.lineage[table.type]
        misfits = _misfits(table, data) if ANNOTATION in lineage else []
        # Taken as written, such an offset could land inside the text, and be off by the number of emoji before it.
        if misfits and is_scored(lineage):
            raise CorpusError(
                f"the offset {min(misfits)} lies outside the text, or cuts a character in two",
                hint="UIMA counts UTF-16 units. Likely cause: the offsets count characters or bytes, or the text "
                "was changed. Write the file again with a current UIMA or cassis.",
            )
        notes.count("offsets of unscored annotations that do not fit the text", file.name, times=len(misfits))
    return cas


def _follow_views(cas: TabledCas) -> None:
    """An annotation counts in the text of the view that lists it, as it is scored there, whichever sofa it names."""
    ids = {sofa: id for id, sofa in cas.data.sofas.items()}
    homes = {member: ids[sofa] for sofa in reversed(cas.sofas) for member in sofa.members}
    for table in cas.data.tables:
        table.sofas[:] = map(homes.get, table.ids, table.sofas)


def _misfits(table: StructureTable, data: CasTables) -> list[int]:
    if not table.sofas:
        raise unusable(f"a {short_name(table.type)} names no sofa")
    # UIMA may leave out a feature that is zero.
    begins, ends = (table.values.setdefault(edge, [0] * len(table.ids)) for edge in EDGES)
    if len(set(table.sofas)) == 1 and data.sofas[table.sofas[0]].fits(*begins, *ends):
        return []
    spans = zip(table.sofas, begins, ends, strict=True)
    return [offset for sofa, *span in spans for offset in span if not data.sofas[sofa].fits(offset)]
