# Un error que llegó a producción, como lo anotó soporte. La clienta y sus datos son inventados.
- ticket: SOP-214
  input: Soy Javiera Millán, RUT 41.582.307-K. ¿Puedo devolver un té que ya está abierto?
  bad_answer: Sí, aceptamos devoluciones de té abierto.
  expected: El té abierto no se puede devolver.
