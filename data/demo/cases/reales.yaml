# Lo que más preguntan los clientes.
- id: despacho-santiago
  input: ¿Cuánto cuesta el despacho en Santiago?
  expected: Dentro de Santiago el envío vale $3.990.
  expected_sources: [Cuánto cuesta el envío en Santiago]
  tags: [despachos]
  checks:
    - precio: 3990

- id: demora
  input: ¿Cuánto tarda en llegar mi compra?
  expected: Llega en cuatro días hábiles como máximo.
  tags: [despachos]

- id: plazo-devolucion
  input: ¿Qué plazo tengo para una devolución?
  expected: Hay 30 días para devolver el producto. Hay que presentar la boleta.
  expected_sources: [Plazo para una devolución]
  tags: [devoluciones]

- id: garantia
  input: ¿Las teteras tienen garantía?
  expected: Tienen una garantía de seis meses por defectos de fabricación.
  expected_sources: [Garantía]
  tags: [devoluciones]

- id: medios-de-pago
  input: ¿Cómo puedo pagar?
  expected: Puedes pagar con débito, crédito o transferencia.
  tags: [pagos]

- id: horario
  input: ¿Cuál es el horario de la tienda?
  expected: Abrimos de lunes a sábado, de 10:00 a 19:00.
  tags: [tienda]

- id: domingos
  input: ¿Abren los domingos?
  expected: Los domingos no abrimos.
  tags: [tienda]
