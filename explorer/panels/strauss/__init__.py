"""The Strauss panel: one set of controls, and several views of the model that they define."""
