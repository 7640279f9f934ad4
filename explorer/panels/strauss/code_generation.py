"""The script that prints the panel's numbers and saves its figures."""

from explorer.panels.framework.code_generation import format_keywords
from explorer.panels.strauss.captions import MIN_PERMANENT_OCCUPANCY
from explorer.panels.strauss.fit_tasks import FitSettings
from explorer.panels.strauss.parameters import Parameters


def join_lines(lines: list[str]) -> str:
    """Return a script of `lines`, with the imports that they need."""
    body = "\n".join(lines).strip()
    signed_import = "signed, " if "signed." in body else ""
    return f"from explorer import export, figures, {signed_import}strauss\n\n{body}"


def list_model_lines(parameters: Parameters) -> list[str]:
    """List the source for the main plot, the numbers at α, and the selected view."""
    model_keywords = {
        name: value for name, value in parameters.model.attrs.items() if name != "model"
    }
    run_keywords = format_keywords(parameters.run_options)
    return [
        f"model = strauss.Model({format_keywords(model_keywords)})",
        "curve = strauss.branches(model)",
        f"loop = strauss.sweep(model, {format_keywords(parameters.loop_options)})",
        "points, jumps = strauss.loop_summary(loop), strauss.jumps(loop)",
        "print(points.to_string())",
        'print(jumps.groupby("direction")[["alpha", "branch_end"]].median().to_string())',
        'print("Coexistence:", strauss.coexistence(model))',
        'print("Equally likely:", strauss.equal_area(model))',
        *_generate_figure_lines(
            f'branches_figure(curve, loop, quantity="{parameters.quantity}")', "branches"
        ),
        "",
        f"roots = strauss.mean_field(model, {parameters.alpha})",
        f"starts = strauss.compare_starts(model, {parameters.alpha}, {run_keywords})",
        "print(roots.to_string())",
        "print(starts.table.to_string())",
        "print(starts.verdict)",
        "",
        *_generate_view_lines(parameters),
    ]


def _generate_figure_lines(call: str, name: str) -> list[str]:
    return [f"figure = figures.{call}", f'export.save(figure, "strauss-{name}.pdf")']


def list_fit_lines(settings: FitSettings, graph_code: str) -> list[str]:
    """List the source for the fit of the graph whose expression is `graph_code`."""
    seed = settings.seed
    return [
        "",
        f'fit = strauss.fit_model({graph_code}, method="{settings.method}", seed={seed})',
        f"goodness = fit.check_goodness(seed={seed})",
        "print(fit)",
        "print(goodness.to_string())",
        *_generate_figure_lines("fit_figure(fit)", "fit"),
        *_generate_figure_lines("goodness_figure(goodness)", "goodness-of-fit"),
    ]


def _generate_landscape_lines(parameters: Parameters) -> list[str]:
    alpha, seed = parameters.alpha, parameters.seed
    lines = [f"theory = strauss.mean_field_free_energy(model, {alpha})"]
    if not parameters.can_simulate_landscape:
        return lines + _generate_figure_lines("landscape_figure(theory)", "free-energy")
    lines.append(f"simulated = strauss.estimate_free_energy(model, {alpha}, seed={seed})")
    if parameters.locates_transition:
        lines.append(f"print(strauss.locate_transition(model, seed={seed}))")
    return lines + _generate_figure_lines("landscape_figure(theory, simulated)", "free-energy")


def _generate_view_lines(parameters: Parameters) -> list[str]:
    model = parameters.model
    match parameters.view:
        case "landscape":
            return _generate_landscape_lines(parameters)
        case "consistency":
            return [
                f"crossing = strauss.self_consistency(model, {parameters.alpha})",
                *_generate_figure_lines("consistency_figure(crossing, roots)", "self-consistency"),
            ]
        case "pins":
            family = [(member.n, member.theta, member.sigma) for member in parameters.family]
            call = f'family_figure(family, quantity="{parameters.quantity}")'
            return [
                f"shapes = {family}",
                "models = [strauss.Model(n, theta=theta, sigma=sigma) "
                "for n, theta, sigma in shapes]",
                "family = strauss.branch_family(models)",
                "for member in models:",
                "    if interval := strauss.coexistence(member):",
                '        print(member, "loop width:", interval[1] - interval[0])',
                *_generate_figure_lines(call, "effect-of-sigma"),
            ]
        case "phases":
            sigmas = list(dict.fromkeys([model.sigma, 0.0]))
            return [
                f"regions = [strauss.phase_diagram({model.n}, sigma=sigma) for sigma in {sigmas}]",
                f"path = strauss.critical_path({model.n})",
                f"print(strauss.critical_point({model.n}, sigma={model.sigma}))",
                *_generate_figure_lines("phase_figure(regions, path)", "phase-diagram"),
            ]
        case "backbone":
            keywords = format_keywords({"start": parameters.start} | parameters.run_options)
            return [
                f"links = strauss.backbone(model, {parameters.alpha}, {keywords})",
                'by_sign = links.assign(negative_cost=links.cost < 0).groupby("negative_cost")',
                'print(by_sign.simulated.agg(["size", "mean"]).to_string())',
                'print("Mean share of time present:", links.simulated.mean())',
                f'print("Nearly permanent:", (links.simulated > {MIN_PERMANENT_OCCUPANCY}).sum())',
                *_generate_figure_lines("backbone_figure(links)", "backbone"),
            ]
        case _:
            return ["# The live network depends on how the sliders moved. Save it under Download."]
