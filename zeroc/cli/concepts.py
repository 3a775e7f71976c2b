"""Commands on concept files alone. None of them imports torch."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from zeroc.cli.options import ConceptName, Force, Json, Libraries
from zeroc.cli.output import complain, table
from zeroc.cli.sources import sources
from zeroc.core.errors import ConceptError
from zeroc.io.outputs import claim_files, refuse_overwrite, write_files


def check(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Concept files, or names in the library.")],
    model: Annotated[str | None, Option(help="Check for this model. By default, any shipped model will do.")] = None,
    library: Libraries = None,
) -> None:
    """Validate concept files, and say which models can use them."""
    from zeroc.concepts.library import Library
    from zeroc.concepts.resolver import Resolver
    from zeroc.core.predicate import NEVER_LEARNED
    from zeroc.io.manifests import model_names, read_vocabulary

    shelf = Library(library or ())
    # Unless it is named, a model that finds any noun has only its everyday ones, or no misspelling would show.
    known = [read_vocabulary(model)] if model else [replace(read_vocabulary(n), nouns=False) for n in model_names()]
    resolvers = [Resolver(vocabulary, shelf) for vocabulary in known]
    failed = False
    for file in files:
        plans, errors = {}, []
        for resolver in resolvers:
            try:
                plans[resolver.vocabulary.model] = resolver.plan(Path(file) if Path(file).exists() else file)
            except ConceptError as error:
                errors.append(error)
        if plans:
            print(f"{file}: {next(iter(plans.values())).name} is valid for {', '.join(plans)}")
        else:
            failed = True
            # A fault that is more than one model's ignorance is the one to mend.
            complain("error", min(errors, key=lambda error: NEVER_LEARNED in str(error)))
    raise Exit(2 if failed else 0)


def show(
    concept: ConceptName,
    output: Annotated[
        Path | None, Option("-o", "--output", help="A .svg, .png or .pdf drawing, or .yaml, .json, .graphml or .dot.")
    ] = None,
    node_link: Annotated[bool, Option("--node-link", help="Write .json in NetworkX's node-link form.")] = False,
    library: Libraries = None,
    force: Force = False,
) -> None:
    """Print a concept, draw it, or convert it."""
    from zeroc.api.concepts import load_concept, save_concept
    from zeroc.concepts.formats import SUFFIXES, to_yaml

    loaded = load_concept(concept, library=library or ())
    if output is None:
        print(to_yaml(loaded), end="")
        return
    refuse_overwrite(output, force)
    is_text = node_link or output.suffix.lower() in (*SUFFIXES, ".dot")
    claim_files([(output, "concept" if is_text else "figure")], force, sources((), [concept], library))
    if is_text:
        save_concept(loaded, output, node_link=node_link, force=force)
    else:
        from zeroc.concepts.library import Library
        from zeroc.figures.panels import rendered
        from zeroc.figures.results import concept_figure

        figure = concept_figure(loaded, Library(library or ()))
        write_files({output: rendered(figure, output)}, "figure", force)


def _list_models() -> None:
    from zeroc.io.manifests import computed_words, model_names, read_domain, read_vocabulary

    rows = []
    for name in model_names():
        words = [word.name for word in read_vocabulary(name).predicates.values()]
        decided = computed_words(name)
        learned = ", ".join(word for word in words if word not in decided)
        computed = ", ".join(word for word in words if word in decided)
        both = "; ".join(f"{how}: {own}" for how, own in (("learned", learned), ("computed", computed)) if own)
        rows.append((name, read_domain(name).medium.name, both if computed else learned))
    table(("model", "reads", "knows"), rows)


def list_(
    what: Annotated[Literal["concepts", "models"], Argument(help="What to list.")] = "concepts",
    library: Libraries = None,
) -> None:
    """List the concepts of the library, or the shipped models."""
    from zeroc.concepts.library import Library

    if what == "models":
        _list_models()
        return
    rows = []
    shelf = Library(library or ())
    for _, path in sorted(shelf.files().items()):
        try:
            concept = shelf.load(path)
            rows.append((path.stem, len(concept.parts), concept.description))
        except ConceptError as error:
            complain("warning", error)
    table(("concept", "parts", "description"), rows)


def diff(
    first: Annotated[str, Argument(metavar="A", help="A name or a concept file.")],
    second: Annotated[str, Argument(metavar="B", help="Another.")],
    library: Libraries = None,
    as_json: Json = False,
) -> None:
    """Compare two concepts: isomorphism, edit distance, and the edits from A to B."""
    from zeroc.api import concepts

    found = concepts.diff(first, second, library=library or ())
    if not found.exact:
        complain("warning", "the search ran out of time, so the distance is an upper bound")
    if as_json:
        print(json.dumps({"isomorphic": found.isomorphic, **vars(found)}))
        return
    print(f"{'isomorphic' if found.isomorphic else 'different'}: edit distance {found.distance}")
    if renamed := [f"{old} = {new}" for old, new in found.mapping.items() if old != new]:
        print(f"matching {', '.join(renamed)}")
    for edit in found.edits:
        print(edit)
