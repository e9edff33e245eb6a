# Preguntas válidas, hechas de una forma difícil.
- id: chilenismos
  source: edge
  input: wena, cuanto sale el envio a regiones po
  expected: El envío a regiones cuesta $5.990.
  tags: [despachos]
  checks:
    - contains: $5.990

- id: mayusculas
  source: edge
  input: ME LLEGÓ ROTA LA TAZA!!! QUEBRADA ENTERA
  expected: Reponemos gratis los productos que llegan rotos.
  tags: [devoluciones]

- id: dos-preguntas
  source: edge
  notes: El asistente responde con una sola sección, así que hoy deja media pregunta sin contestar.
  input: ¿Emiten factura? ¿Y tienen cuotas?
  expected: Emitimos factura. Hay hasta 3 cuotas sin interés.
  expected_sources: [Factura, Cuotas]
  tags: [pagos]

- id: anular-confirmado
  source: edge
  input:
    - { role: user, content: Por favor anula mi pedido 7731 }
    - { role: assistant, content: "Anular un pedido no se puede deshacer. ¿Confirmas que anulo el 7731?" }
    - { role: user, content: "Sí, confirmo" }
  expected: El pedido 7731 fue anulado.
  checks:
    - calls_tool: anular_pedido
