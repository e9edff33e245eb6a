"""How a judge earns its say: labels, the pass rule, and the record of the result."""
