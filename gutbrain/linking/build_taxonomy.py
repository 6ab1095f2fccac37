"""The taxonomy index, derived from the copy of the NCBI Taxonomy in the `taxoniq` package."""

import re
from collections.abc import Iterator

from gutbrain.errors import GutbrainError
from gutbrain.linking import storage
from gutbrain.linking.taxonomy import Taxa, Taxon, taxon_key

_DOMAINS = (2, 2157)
_RANKS = ("superkingdom", "phylum", "class", "order", "family", "genus", "species")
_LATIN = re.compile(r"(Candidatus )?\[?[A-Z][a-z]+\]?( [a-z]+)?")
#: Split from Lactobacillus by Zheng et al. (2020). Their species kept their epithets.
_ONCE_LACTOBACILLUS = re.compile(r"\w+lactobacillus|Lacticaseibacillus|Lactiplantibacillus")


def build_taxonomy() -> Taxa:
    """Every taxon of a main rank with a Latin name. Isolates, strains and clones are left out."""
    # Of two with one name the later wins, here and in `Taxonomy`: the validly published one.
    taxa = sorted(_walk(), key=lambda taxon: (not taxon.name.startswith("Candidatus"), taxon.id))
    by_key = {taxon_key(taxon.name): taxon for taxon in taxa}
    former: dict[str, list[int]] = {}
    for taxon in taxa:
        genus, _, epithet = taxon.name.partition(" ")
        if epithet and _ONCE_LACTOBACILLUS.fullmatch(genus):
            former.setdefault(f"Lactobacillus {epithet}", []).append(taxon.id)
    names = {n: ids[0] for n, ids in former.items() if len(ids) == 1 and n.lower() not in by_key}
    for line in (storage.FOLDER / "former_names.tsv").read_text("utf-8").splitlines()[1:]:
        name, current = line.split("\t")
        if taxon_key(current) not in by_key:
            raise GutbrainError(f"former_names.tsv: the NCBI Taxonomy has no {current}")
        names[name] = by_key[taxon_key(current)].id
    return Taxa(taxa, names)


def _walk() -> Iterator[Taxon]:
    try:
        import taxoniq
    except ImportError as error:
        raise GutbrainError("building the taxonomy needs `pip install taxoniq==1.0.3`") from error

    pending = [(taxoniq.Taxon(id_), 0) for id_ in _DOMAINS]
    while pending:
        node, parent = pending.pop()
        rank, name = node.rank.name, node.scientific_name
        if rank in _RANKS and _LATIN.fullmatch(name):
            if rank == "species" and not node.specified_species:
                continue
            yield Taxon(node.tax_id, parent, rank.replace("superkingdom", "domain"), name)
            parent = node.tax_id
        if rank != "species":
            try:
                pending += [(child, parent) for child in node.child_nodes]
            except taxoniq.NoValue:
                continue
