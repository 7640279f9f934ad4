"""The difference between two versions of some markup, which `static/markup.js` applies.

Both are split into tokens at each "<". A patch is a list of parts, to be joined with "<". A part is
either text, or the pair `[start, end]` for a slice of the old tokens.
"""

type Patch = list[str | list[int]]

_MIN_MARKUP_LENGTH = 1000  # a message's headers are about as long
_SLICE_LENGTH = 14  # of a pair in JSON, roughly
_MIN_SEARCHED_TOKEN_LENGTH = 20  # a shorter one, such as a closing tag, occurs everywhere
_MAX_SIZE_RATIO = 0.8


def compute_digest(markup: str) -> str:
    """Return text that identifies `markup` within this process."""
    return f"{hash(markup):x}"


def compute_patch(old: str, new: str) -> Patch | None:
    """Return a patch from `old` to `new`, in linear time, or None if it would save little."""
    if min(len(old), len(new)) < _MIN_MARKUP_LENGTH:
        return None
    old_tokens, new_tokens = old.split("<"), new.split("<")
    old_count, new_count = len(old_tokens), len(new_tokens)
    old_indexes = dict(zip(reversed(old_tokens), reversed(range(old_count)), strict=True))

    patch: Patch = []
    old_index = new_index = text_start = 0
    while new_index < new_count:
        token = new_tokens[new_index]
        is_aligned = old_index < old_count and old_tokens[old_index] == token
        if not is_aligned and len(token) >= _MIN_SEARCHED_TOKEN_LENGTH:
            old_index = old_indexes.get(token, old_index)
        old_start, new_start = old_index, new_index
        while (
            old_index < old_count
            and new_index < new_count
            and old_tokens[old_index] == new_tokens[new_index]
        ):
            old_index += 1
            new_index += 1
        if new_index == new_start:  # assume that the token replaces an old one
            old_index += 1
            new_index += 1
        elif sum(map(len, new_tokens[new_start:new_index])) > _SLICE_LENGTH:
            if text_start < new_start:
                patch.append("<".join(new_tokens[text_start:new_start]))
            patch.append([old_start, old_index])
            text_start = new_index
    if text_start < new_count:
        patch.append("<".join(new_tokens[text_start:]))

    size = sum(len(part) if isinstance(part, str) else _SLICE_LENGTH for part in patch)
    return patch if size < _MAX_SIZE_RATIO * len(new) else None
