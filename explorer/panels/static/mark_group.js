// Applies the state of a `MarkGroup` to its marks. It follows `marks.js`.
export default {
  async render({ model, el }) {
    el.style.display = "none";
    const marks = await Promise.all(model.get("_marks").map((mark) => getMark(model, mark)));
    const updateMarks = () => {
      const { lengths, values } = model.get("coordinates");
      if (!lengths) return;
      const floats = toFloats(values);
      marks.forEach((mark, index) => setMarkData(mark, floats.splice(0, lengths[index]), floats.splice(0, lengths[index])));
    };
    model.on("change:coordinates", updateMarks);
    updateMarks();
    return () => model.off("change:coordinates", updateMarks);
  },
};
