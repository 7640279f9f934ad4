"""The simulated free energy of the link count, and the transition of the finite network."""
