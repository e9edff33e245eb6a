"""Verificaciones propias. baremo.toml les da nombre, y los casos las usan por ese nombre."""


def precio(answer, value):
    """El precio aparece como se escribe en Chile: 3990 es $3.990."""
    escrito = f"${value:,}".replace(",", ".")
    return escrito in answer, f"debía decir {escrito}"
