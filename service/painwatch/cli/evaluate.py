"""`painwatch evaluate` measures a bundle, or runs an experiment.

Measuring a bundle against a data set's labels needs no training extra.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from painwatch.cli import studies
from painwatch.cli.console import err, fail, out
from painwatch.cli.making import folder, served_bundle, training

if TYPE_CHECKING:
    from painlab.datasets.records import Dataset
    from painlab.evaluation.findings import Report
    from painmodels.bundle import Bundle

_COLUMNS = ("Data", "Measure", "Value", "95% interval", "Count")


def evaluate(
    data: Annotated[Path | None, folder("A data set, or a folder that `synth` filled.")] = None,
    dataset: Annotated[
        str | None, typer.Option(help="Its layout: own, unbc, biovid, kdef, jaffe or synpain.")
    ] = None,
    experiment: Annotated[
        str, typer.Option(help="With --dataset: bundle, safepa, painnet or ablations.")
    ] = "bundle",
    changes: Annotated[
        list[str] | None, typer.Option("--set", help="NAME=VALUE, for an experiment; repeatable.")
    ] = None,
    start: studies.Start = None,
    table: studies.TableFile = None,
    columns: studies.Columns = None,
    scales: studies.Scales = None,
    dry_run: studies.DryRun = False,
    faces: Annotated[Path | None, folder("Images in the folders pain and no_pain.")] = None,
    videos: Annotated[Path | None, folder("Videos in the folders pain, no_pain, no_face.")] = None,
    portraits: Annotated[Path | None, folder("Portraits; the held-out ones count.")] = None,
    fairface: Annotated[Path | None, folder("FairFace: its validation adults.")] = None,
    london: Annotated[Path | None, folder("The London set: its held-out people.")] = None,
    hours: Annotated[float, typer.Option(min=0, help="Of rendered video without pain.")] = 8,
    report: Annotated[
        Path, typer.Option(help="Where report.json and report.html go. A second run resumes.")
    ] = Path("report"),
    record: Annotated[
        bool, typer.Option("--record", help="Write the results into the bundle's manifest.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line for each result.")] = False,
) -> None:
    """Measure the bundle that PAINWATCH_BUNDLE names, or run one of the papers' experiments."""
    other_material = faces or videos or portraits or fairface or london
    if not data and not other_material:
        fail("Give something to measure on, such as --data, --faces, --videos or --fairface")
    if data:
        dataset = studies.layout_of(data, dataset, bool(table or columns or scales))
    if dataset and other_material:
        fail("--dataset goes with --data alone")
    if not dataset and (experiment != "bundle" or changes or start or dry_run):
        fail("--experiment, --set, --start and --dry-run need a --dataset")
    if experiment == "bundle" and changes:
        fail("--set is for an --experiment that trains")
    if record and (experiment != "bundle" or start):
        fail("--record is for measuring the bundle itself")
    with training():
        from painlab.evaluation import page

        bundle = studies.starting_bundle(start) or served_bundle()
        if dataset and data:
            labelled = studies.read(dataset, data, table, columns, scales)
            if dry_run:
                studies.show(labelled)
                return
            with studies.listing_left_out(labelled, report):
                if experiment == "bundle":
                    found = _against_labels(labelled, bundle, record)
                else:
                    found = _experiment(labelled, experiment, changes or [], start, report)
            found.published = _published(experiment, labelled)
        else:
            found = _on_material(bundle, (data, faces, videos, portraits, fairface, london), hours)
        if as_json:
            _print_json(found)
        else:
            print_table(found, has_targets=not dataset)
        for note in found.notes:
            err.print(note)
        if record:
            _record(found, bundle)
        err.print(f"The report is {page.write(found, report)}")
        if found.predictions:
            err.print(f"Each recording's estimates are in {report / 'predictions.csv'}")


def _against_labels(data: "Dataset", bundle: "Bundle", record: bool) -> "Report":
    from painlab.evaluation import labelled

    trained_on = labelled.trained_on(data, bundle)
    if trained_on and record:
        fail(f"{trained_on}, so this is no validation. Record results on other people")
    found = labelled.measure(data, bundle)
    if trained_on:
        found.notes.append(f"{trained_on}, so these figures flatter it.")
    return found


def _experiment(
    data: "Dataset", experiment: str, changes: list[str], start: str | None, work: Path
) -> "Report":
    from painlab.experiments.choices import Choices
    from painlab.experiments.measuring import measure
    from painlab.experiments.study import Study

    bundles = (studies.starting_bundle(start), served_bundle())
    with Study.of(data, Choices.parse(changes), work, *bundles) as study:
        return measure(study, experiment)


def _published(experiment: str, data: "Dataset") -> dict[str, float]:
    from painlab.experiments.published import FIGURES

    return FIGURES.get((experiment, data.kind), {}) if data.published else {}


def _on_material(bundle: "Bundle", folders: tuple[Path | None, ...], hours: float) -> "Report":
    from painlab.evaluation import material
    from painlab.evaluation.bench import Bench
    from painlab.evaluation.findings import Report
    from painwatch.settings import Settings

    data, faces, videos, portraits, fairface, london = folders
    given = material.Material(data, faces, videos, portraits, fairface, london, hours)
    bench = Bench(bundle.folder, Settings.from_environment().device)
    return Report(
        title=f"Bundle {bundle.manifest.id}", results=list(material.measure(bench, given))
    )


def _record(report: "Report", bundle: "Bundle") -> None:
    """Writes the results into the manifest, replacing earlier ones of the same data and measure."""
    measured = {(result.data, result.measure) for result in report.results}
    kept = [old for old in bundle.manifest.results if (old.data, old.measure) not in measured]
    manifest = bundle.manifest.model_copy(update={"results": kept + report.results})
    manifest.write(bundle.folder)


def _print_json(report: "Report") -> None:
    for row in (*report.results, *report.ablations):
        print(row.model_dump_json())


def print_table(report: "Report", has_targets: bool = True) -> None:
    """Prints the results. The default bundle's own material has targets, and a data set none."""
    if report.ablations:
        table = Table("Model", "ICC", "MAE", "RMSE", title=report.data)
        for ablation in report.ablations:
            table.add_row(*ablation.cells())
    else:
        table = Table(*_COLUMNS, *(["Target"] if has_targets else []), title=report.title)
    for result in report.results:
        interval = " to ".join(f"{end:.3f}" for end in result.interval or ())
        cells = [result.data, result.measure, f"{result.value:.3f}", interval, str(result.count)]
        if has_targets:
            from painlab.evaluation.targets import verdict

            cells.append(verdict(result))
        table.add_row(*cells)
    out.print(table)
    for name, figure in report.published.items():
        out.print(f"The paper's figure, not this run's: {name}: {figure}")
