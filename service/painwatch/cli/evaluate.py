"""`painwatch evaluate` measures a bundle or runs an experiment. It needs the `train` extra."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from painwatch.cli.console import err, fail, out
from painwatch.cli.making import Changes, Layout, Start, folder, studying, training

if TYPE_CHECKING:
    from painlab.evaluation.findings import Report
    from painmodels.bundle import Bundle

_COLUMNS = ("Data", "Measure", "Value", "95% interval", "Count", "Target")


def evaluate(
    data: Annotated[Path | None, folder("A data set, or a folder that `synth` filled.")] = None,
    dataset: Layout = None,
    experiment: Annotated[
        str, typer.Option(help="With --dataset: bundle, safepa, painnet or ablations.")
    ] = "bundle",
    changes: Changes = None,
    start: Start = None,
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
    if dataset and other_material:
        fail("--dataset goes with --data alone")
    if not dataset and (experiment != "bundle" or changes or start):
        fail("--experiment, --set and --start need a --dataset")
    if record and (experiment != "bundle" or start):
        fail("--record is for measuring the bundle itself")
    with training():
        from painlab.evaluation import material, page
        from painlab.evaluation.bench import Bench
        from painlab.evaluation.findings import Report
        from painlab.experiments.measuring import measure
        from painmodels.bundle import Bundle
        from painwatch.settings import Settings

        settings = Settings.from_environment()
        bundle = Bundle.open(settings.bundle)
        if dataset and data:
            with studying(dataset, data, report, start, changes or []) as study:
                found = measure(study, experiment)
        else:
            given = material.Material(data, faces, videos, portraits, fairface, london, hours)
            results = list(material.measure(Bench(bundle.folder, settings.device), given))
            found = Report(title=f"Bundle {bundle.manifest.id}", results=results)
        if as_json:
            _print_json(found)
        else:
            print_table(found)
        if record:
            _record(found, bundle)
        written = page.write(found, report)
        err.print(f"The report is {written}")


def _record(report: "Report", bundle: "Bundle") -> None:
    """Writes the results into the manifest, replacing earlier ones of the same data and measure."""
    measured = {(result.data, result.measure) for result in report.results}
    kept = [old for old in bundle.manifest.results if (old.data, old.measure) not in measured]
    manifest = bundle.manifest.model_copy(update={"results": kept + report.results})
    manifest.write(bundle.folder)


def _print_json(report: "Report") -> None:
    for row in (*report.results, *report.ablations):
        print(row.model_dump_json())


def print_table(report: "Report") -> None:
    """Prints the results, each with its target where it has one."""
    from painlab.evaluation.targets import verdict

    if report.ablations:
        table = Table("Model", "ICC", "MAE", "RMSE", title=report.data)
        for ablation in report.ablations:
            table.add_row(*ablation.cells())
    else:
        table = Table(*_COLUMNS, title=report.title)
    for result in report.results:
        interval = " to ".join(f"{end:.3f}" for end in result.interval or ())
        value = f"{result.value:.3f}"
        table.add_row(
            result.data, result.measure, value, interval, str(result.count), verdict(result)
        )
    out.print(table)
    for name, figure in report.published.items():
        out.print(f"The paper's figure, not this run's: {name}: {figure}")
