import json
import random

import pytest

from explorer.panels.framework.markup_patch import compute_patch


def apply_patch(markup, patch):
    tokens = markup.split("<")
    return "<".join(
        part if isinstance(part, str) else "<".join(tokens[slice(*part)]) for part in patch
    )


def create_rows(count):
    return [
        f'<tr><td title="row {index} of a long table">𝜎 {index}</td></tr>' for index in range(count)
    ]


@pytest.mark.parametrize("seed", range(30))
def test_patch_reproduces_randomly_edited_markup(seed):
    rng = random.Random(seed)
    old = new = "".join(create_rows(100))
    for _ in range(rng.randrange(8)):
        start = rng.choice([0, len(new), rng.randrange(len(new))])
        insertion = rng.choice(["", "<", "<<", "text", old[rng.randrange(len(old)) :][:200]])
        new = new[:start] + insertion + new[start + rng.randrange(150) :]
    assert apply_patch(old, compute_patch(old, new)) == new


def test_patch_size_depends_on_changes_alone():
    rows = create_rows(1000)
    old = "".join(rows)
    rows[5] = "<tr><td>changed</td></tr>"
    rows.insert(500, "<tr><td>inserted</td></tr>")
    del rows[900:950]
    patch = compute_patch(old, "".join(rows))
    assert apply_patch(old, patch) == "".join(rows)
    assert len(json.dumps(patch)) < 200


@pytest.mark.parametrize(("old", "new"), [("<b>1</b>", "<b>2</b>"), ("a" * 5000, "b" * 5000)])
def test_short_or_unrelated_markup_has_no_patch(old, new):
    assert compute_patch(old, new) is None
