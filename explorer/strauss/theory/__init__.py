"""Mean-field theory: equations, solution branches and phases."""
