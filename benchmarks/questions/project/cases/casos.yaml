- input: ¿Cómo canjeo mis puntos Wenu?
  expected: En la app Kimun, o en la caja de cualquier tienda.
- input: hola soy dayanira, quiero contratar el plan lafken
  expected: Se contrata en línea, con la cédula a mano.
- input: ¿Tienen la silla Ottavia?
  expected: Sí, la silla Ottavia cuesta $39.990.
