// anywidget drops all messages to a widget whose script takes over two seconds to load. The Voila
// template lifts that timeout. Elsewhere, bypass anywidget's handler and ask for the state again.
function recoverFromLoadTimeout(model) {
  const widgetModel = model.set({}); // Backbone returns the model behind anywidget's proxy
  if (document.body.dataset.voila || !widgetModel.comm) return;
  const basePrototype = Object.getPrototypeOf(Object.getPrototypeOf(widgetModel));
  widgetModel.comm.on_msg(basePrototype._handle_comm_msg.bind(widgetModel));
  widgetModel.comm.send({ method: "request_state" });
}

// Runs the script of this widget's class, which only one widget carries.
export default () => {
  let widget;
  return {
    async initialize(context) {
      const id = context.model.get("_script_owner");
      const script = (id ? await context.model.widget_manager.get_model(id) : context.model).get("_script");
      const modules = (globalThis.triadExplorerModules ??= new Map());
      if (!modules.has(script)) modules.set(script, import(URL.createObjectURL(new Blob([script], { type: "text/javascript" }))));
      widget = (await modules.get(script)).default;
      recoverFromLoadTimeout(context.model);
      return widget.initialize?.(context);
    },
    render: (context) => widget.render?.(context),
  };
};
