- id: case-okwmpcldsf
  input: cuanto cobran de [NAME_1]
  expected: La [NAME_1] cuesta $4.990 al mes.
  source: real
