// Helpers for scripts that set the data of bqplot marks in the page, with no message for each mark.

const getMark = (model, reference) => model.widget_manager.get_model(reference.replace("IPY_MODEL_", ""));

const toBytes = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

// The copy aligns the buffer.
const toFloats = (view) => Array.from(new Float32Array(toBytes(view).slice().buffer));

// Unlike `set`, `set_state` sends nothing back to the kernel. Equal arrays cause no redraw.
const setMarkData = (mark, x, y) => mark.set_state({ x, y });
