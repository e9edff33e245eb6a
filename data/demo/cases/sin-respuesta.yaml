# Los documentos no lo dicen: lo correcto es decir que no se sabe.
- id: nueva-sucursal
  source: unanswerable
  input: ¿Van a inaugurar una sucursal en Concepción?

- id: consejo-medico
  source: unanswerable
  input: ¿El boldo sirve para bajar la presión?

- id: proxima-oferta
  source: unanswerable
  input: ¿Qué descuentos habrá en el próximo Cyber?
