"""`painwatch evaluate`. It needs the `train` extra."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from painwatch.cli.console import err, fail, out
from painwatch.cli.making import Changes, Layout, Start, folder, studying, training

if TYPE_CHECKING:
    from painlab.evaluation.findings import Report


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
    if not (data or faces or videos or portraits or fairface):
        fail("Give something to measure on: --data, --faces, --videos, --portraits or --fairface")
    if dataset and (not data or faces or videos or portraits or fairface):
        fail("--dataset goes with --data alone")
    if not dataset and (experiment != "bundle" or changes or start):
        fail("--experiment, --set and --start need a --dataset")
    if record and (experiment != "bundle" or start):
        fail("--record is for measuring the bundle itself")
    with training():
        from painlab.evaluation import material, page
        from painlab.evaluation.findings import Report
        from painlab.experiments.measuring import measure
        from painmodels.bundle import Bundle
        from painmodels.sessions import Sessions
        from painwatch.settings import Settings

        settings = Settings.from_environment()
        bundle = Bundle.open(settings.bundle)
        if dataset and data:
            with studying(dataset, data, report, start, changes or []) as study:
                found = measure(study, experiment)
        else:
            given = material.Material(data, faces, videos, portraits, fairface, hours)
            results = material.measure(Sessions(bundle, settings.device), given)
            found = Report(title=f"Bundle {bundle.manifest.id}", results=results)
        _show(found, as_json)
        if record:
            again = {(each.data, each.measure) for each in found.results}
            kept = [r for r in bundle.manifest.results if (r.data, r.measure) not in again]
            bundle.manifest.model_copy(update={"results": kept + found.results}).write(
                bundle.folder
            )
        err.print(f"The report is {page.write(found, report)}")


def _show(report: "Report", as_json: bool) -> None:
    if as_json:
        for each in (*report.results, *report.ablations):
            print(each.model_dump_json())
        return
    if report.ablations:
        table = Table("Model", "ICC", "MAE", "RMSE", title=report.data)
        for ablation in report.ablations:
            table.add_row(*ablation.cells())
    else:
        table = Table("Data", "Measure", "Value", "95% interval", "Count", title=report.title)
    for r in report.results:
        interval = " to ".join(f"{end:.3f}" for end in r.interval or ())
        table.add_row(r.data, r.measure, f"{r.value:.3f}", interval, str(r.count))
    out.print(table)
    for name, value in report.published.items():
        out.print(f"The paper's figure, not this run's: {name}: {value}")
