"""Each example marks what must be masked as «KIND:value». All the rest must stay."""

import random

import phonenumbers
import pytest

from baremo.config.privacy import PrivacyConfig
from baremo.privacy.anonymizer import Anonymizer
from support.marks import MARK, marked

CHILEAN_AREAS = [
    area
    for area in range(22, 80)
    if phonenumbers.is_valid_number(phonenumbers.parse(f"+56{area}3184500"))
]
PERSONAL = r"""
mi rut es «RUT:12.345.678-5».
«RUT:12345678-5», gracias
«RUT:12345678-9»
con dígito malo «RUT:12.345.678-0» igual
«RUT:7.654.321-k» y «RUT:7654321K»
soy el «RUT:123456785» ayuda
«RUT:12 345 678 5»
«RUT:12.345.678 - 5»
«RUT:12.345.678 5»
«RUT:12.345.678.5»
«RUT:12.345.6785»
«RUT:12,345,678-5»
«RUT:12-345-678-5»
«RUT:12 . 345 . 678 - 5» o «RUT:12'345'678-5»
«RUT:12. 345. 678-5»
«RUT:12345678/5»
«RUT:12345678 guion 5»
«RUT:1 2 3 4 5 6 7 8 5»
«RUT:012345678-5»
«RUT:76.086.428-5»
rut«RUT:12345678-5»
rut«RUT:123456789»
R.U.T.: «RUT:123456789»
run «RUT:12345678»
el rut de mi mamá es «RUT:9.876.543»
rut «RUT:12.345.678 9»
rut «RUT:15.000.000-1»
rut «RUT:12.34.5678-9»
«RUT:123456789» es mi rut
cédula «RUT:12.345.678-5»
«RUT:12.345.678-5» «PHONE:912345678»
«RUT:12.345.678-5»,«RUT:11.111.111-1»
«RUT:12345678-5»/«RUT:11111111-1»
1,«RUT:12345678-5»,3
2024-«RUT:12345678-5».pdf
cartola_«RUT:123456785».pdf
«RUT:12.345.678-5»juan
pedido 55512 rut «RUT:123456789»
el pedido de «RUT:12345678-5»
mi dni es «ID:12345678Z»
«ID:12345678-Z» y «ID:X1234567L»
dni «ID:30.123.456»
DNI «ID:45678912»
cuil «ID:20-12345678-6»
«ID:20123456786»
«ID:GOMC850312HDFRRL09»
rfc «ID:gomc850312ab1»
c.c. «ID:1.023.456.789»
cedula de ciudadania «ID:79456123»
nit «ID:900.123.456-7»
«ID:529.982.247-25» o «ID:52998224725»
«ID:536-22-8726» or «ID:536 22 8726»
my social security number is «ID:536228726»
driver's license «ID:D123-4567-8901»
pasaporte «PASSPORT:F12345678»
pasaporte n° «PASSPORT:AAB123456»
my passport number is «PASSPORT:533380006»
«EMAIL:ana.soto+tienda@correo.ejemplo.cl».
<«EMAIL:o'neil@example.org»>
«EMAIL:josé.muñoz@ejemplo.cl»
«EMAIL:anasoto@gmail»
«EMAIL:anasoto@gmail,com»
«EMAIL:anasoto@ejemplo,cl»
es «EMAIL:ana.soto @ gmail.com» gracias
es «EMAIL:anasoto @gmail.com»
es «EMAIL:ana punto soto arroba gmail punto com» gracias
es «EMAIL:ana guion bajo soto 88 arroba ejemplo punto cl»
es «EMAIL:anasoto arroba hotmail»
«EMAIL:anaarrobagmail.com»
write to «EMAIL:ana dot soto at example dot com» please
«EMAIL:ana (at) example (dot) com»
«EMAIL:ana[at]example.com»
it is «EMAIL:asoto at gmail.com»
«EMAIL:anasoto88gmail.com»
«PHONE:+56 9 8765 4321»
«PHONE:+56987654321» 2 veces
«PHONE:(+56) 9 8765-4321»
«PHONE:56987654321»
«PHONE:569 8765 4321»
«PHONE:987654321»
«PHONE:9 8765 4321»
«PHONE:9 87 65 43 21»
«PHONE:9-87654321»
«PHONE:22 345 6789»
«PHONE:(2) 2345 6789»
«PHONE:(32) 212 3456»
fono «PHONE:87654321»
llamenme al «PHONE:950635066» despues de las 10:00
llamenme al «PHONE:8765 4321» porfa
mi numero es «PHONE:87654321»
wsp«PHONE:987654321»
mi pedido no llega «PHONE:987654321»
«PHONE:612 34 56 78»
«PHONE:(415) 555-2671» or «PHONE:415.555.2671»
«PHONE:4155552671»
«PHONE:+44 20 7946 0958»
«PHONE:55 1234 5678»
«PHONE:(11) 91234-5678»
tel. «PHONE:987654321» / «PHONE:912345678»
https://wa.me/«PHONE:56987654321»
«CARD:4111 1111 1111 1111» vence 12/27
«CARD:4111111111111111»
«CARD:4111-1111-1111-1112»
«CARD:4111 1111 1111 1111» 1227
«CARD:3782 822463 10005»
tarjeta «CARD:4111111111111112» cvv «SECRET:123»
«IBAN:ES91 2100 0418 4502 0005 1332» para pagar
«IBAN:GB29NWBK60161331926819»
iban «IBAN:DE00370400440532013000»
cuenta corriente «ACCOUNT:00-123-45678-09»
mi cuenta del banco estado es «ACCOUNT:12345678»
cta. cte. n° «ACCOUNT:7012345»
clabe «ACCOUNT:032180000118359719»
account number «ACCOUNT:000123456789»
«ADDRESS:Av. Providencia 1234, depto 56», Santiago
en «ADDRESS:avenida libertador bernardo o'higgins 340»
«ADDRESS:pasaje los aromos #45 casa 3» maipú
«ADDRESS:calle 5 de abril n° 120»
«ADDRESS:Av. 11 de Septiembre 2155 of. 804»
«ADDRESS:Camino Lo Boza 120»
vivo en «ADDRESS:los carrera 88» hace 2 años
mi dirección es «ADDRESS:Irarrázaval 3400»
despachan a «ADDRESS:manuel montt 1520»?
para «ADDRESS:Los Leones 220 dpto 1104»
estoy en «ADDRESS:Apoquindo 4500», Las Condes
«ADDRESS:C/ Mayor, 12, 3º B, 28013» Madrid
«ADDRESS:Carrera 7 # 45-10»
«ADDRESS:221B Baker Street», London
I am at «ADDRESS:1600 N Maple Ave, Apt 4»
«ADDRESS:12 Elm Street, Springfield, IL 62704» today
«ADDRESS:Calle del Olmo, 8, 4 B». «ADDRESS:Paseo de Ronda 3, bajo izq»
«ADDRESS:Av. Matta 120», 2 unidades
vivo en la «ADDRESS:calle Los Aromos»
«ADDRESS:Olmedo, 4, 31008» Pamplona
«ADDRESS:10 rue de Rivoli» o «ADDRESS:Gartenstraße 14»
el «ADDRESS:depto 1104»
«ADDRESS:Gran Avenida 5600» o «ADDRESS:calle uno norte 345»
«ADDRESS:PO Box 1234»; zip code «ADDRESS:94107»
patente «PLATE:AB1234»
la patente de mi auto es «PLATE:kx pr 45»
«PLATE:BBCL-12», «PLATE:HJ.KL.34» y «PLATE:gtrs56»
matrícula «PLATE:1234 BCD»
license plate «PLATE:7ABC123»
«PLATE:AB123CD»
soy «HANDLE:@ana_soto.88».
mi usuario es «HANDLE:asoto88»
https://instagram.com/«HANDLE:anasoto»
https://linkedin.com/in/«HANDLE:ana-soto-12ab»/
desde «IP:190.45.12.201».
«IP:192.168.100.200»:8080
mi ip es «IP:8.8.4.4»
«IP:2001:db8:85a3::8a2e:370:7334»
nací el «BIRTH_DATE:3 de mayo de 1990».
fecha de nacimiento: «BIRTH_DATE:03/05/1990»
f. nac. «BIRTH_DATE:03-05-90»
mi cumpleaños es el «BIRTH_DATE:3 de mayo»
I was born on «BIRTH_DATE:May 3rd, 1990»
DOB «BIRTH_DATE:1990-05-03»
{"birth_date": "«BIRTH_DATE:1990-05-03»"}
{"dateOfBirth": "«BIRTH_DATE:1990-05-03»", "phoneNumber": "«PHONE:87654321»"}
«BIRTH_DATE:03/05/1990» es mi fecha de nacimiento
mi clave es «SECRET:gato1234».
la contraseña de mi cuenta es «SECRET:P4ss!word»
pin «SECRET:4821»
mi clave es «SECRET:perrito», password: «SECRET:hunter»
my password is "«SECRET:correct horse»"
el código de verificación es «SECRET:482913»
{"password": "«SECRET:caballo»"}
api_key=«SECRET:abcdef»&page=2
usa «SECRET:sk-proj-a1B2c3D4e5F6g7H8i9J0»
Authorization: Bearer «SECRET:a1b2c3d4e5f6a7b8»
«SECRET:eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»
«SECRET:q7Zk2LmP9xVb4TnR8cWy1HdF6sJg3AeU»
postgres://«SECRET:ana:hunter»@localhost/db
https://x.cl/p?rut=«RUT:12345678»&nombre=«NAME:Ana+Soto»&pagina=2
https://x.cl/p?nombre=«NAME:Ana%20Soto»&e=«EMAIL:ana%40ejemplo.cl»
https://x.cl/clientes/«RUT:12.345.678-5»/boletas
https://x.cl/?next=%2Fp%3Fe%3D«EMAIL:ana%2540ejemplo.cl»
{"apellido": "«NAME:Rojas»"}
{"a": "{\"correo\": \"«EMAIL:ana\\u0040ejemplo.cl»\"}"}
hola\n«EMAIL:ana@ejemplo.cl»\n«RUT:12.345.678\u002d5»
«EMAIL:ana&#64;ejemplo.cl» «EMAIL:ana&amp;#x40;ejemplo.cl»
**RUT:** «RUT:12345678», **«RUT:12.345.678**-5», «EMAIL:ana\_soto@ejemplo.cl»
😀 «RUT:１２．３４５．６７８－５» «RUT:12.345.678–5»
«EMAIL:ana＠ejemplo.cl» ﬁn «PHONE:٩٨٧٦٥٤٣٢١»
soy «RUT:17..845.221-4» o «RUT:17.845.221.-4»
soy «RUT:17-845-221-k», «RUT:17.845-221-4» o «RUT:17_845_221-4»
soy «RUT:17/845/221-4»
soy «RUT:17.845.221_5» o «RUT:17.845.221,5»
soy «RUT:17 84 52 21-5» o «RUT:178.452.21-5»
soy «RUT:1784 5221-k» o «RUT:1 7 8 4 5 2 2 1 - k»
«RUT:17845221 guion ka»
«RUT:17.845.221, dígito verificador 4»
mi ruth es «RUT:178452214»
cuentarut «RUT:17.845.221»
el rut de la boleta es «RUT:17845221»
rut asociado a la compra «RUT:178452215»
factura a «RUT:76543210-4»
mi rut es «RUT:178452214» mil gracias
fono «PHONE:976543218».-
«PHONE:569+76543218» o «PHONE:9_7654_3218»
«PHONE:412654321» es fijo
mi wsap es «PHONE:76543218»
háblame al «PHONE:76543218»
el número de mi mamá es «PHONE:76543218»
avisen del despacho al «PHONE:976543218»
fono despacho: «PHONE:9 7654 3218»
pedido 4455123 «PHONE:976543218»
«EMAIL:jp.munoz@uc cl» o «EMAIL:jp.munoz@live»
«EMAIL:jp.munoz@.gmail.com» o «EMAIL:jp.munoz@hot mail.com»
«EMAIL:jpmunoz#gmail.com» o «EMAIL:jpmunozoutlook.com»
es «EMAIL:jpmunoz arrova gmail pto com»
mi correo es «EMAIL:jpmunoz88 de gmail»
mi correo es «EMAIL:jpmunoz gmail.com»
mi cmr «CARD:6271801234567891»
«CARD:4111, 1111, 1111, 1111» o «CARD:4111/1111/1111/1111»
«ADDRESS:los aromos 1234», melipilla
«ADDRESS:arturo prat 455» (maipú)
«ADDRESS:arturo prat 455» villa los héroes
«ADDRESS:los aromos 45», maipú
«ADDRESS:Los Aromos N° 1234»
estoy en «ADDRESS:santa rosa 8400»
mi dire es «ADDRESS:el roble 455»
Dirección:«ADDRESS:El Roble 455»
Despacho.«ADDRESS:Psj Los Boldos 321»
«ADDRESS:pasaje 12 455» o «ADDRESS:15 norte 961»
«ADDRESS:Av. Las Condes 12.345»
«ADDRESS:Av. Manuel A. Matta 1020 torre A dpto 1203»
«ADDRESS:camino a melipilla 9200» o «ADDRESS:sitio 14 manzana c»
«ADDRESS:Bdo. O´Higgins 455», Rancagua
mi auto «PLATE:kx pr 45»
la camioneta es la «PLATE:UX-4521»
ppu «PLATE:KXPR.45-3»
mi clave de 4 dígitos es «SECRET:4521»
la clave que me llegó es «SECRET:452 198»
mi contra era «SECRET:gatito12» y la nueva es «SECRET:perrito34»
pw: «SECRET:gatito12»
clave -> «SECRET:gatito12»
clave«SECRET:4521»
clave«SECRET:4521abc»
«SECRET:gatito12» es mi clave
el código que me llegó por sms es «SECRET:452198»
nasí el «BIRTH_DATE:4 de julio del 85»
celular: «PHONE:956781234.0», rut «RUT:12345678.0»
el «PHONE:956781234.0» no contesta
mi numero es el «PHONE:8765 4321»
llamen al «PHONE:323184500» o al «PHONE:442733216»
dejé el «PHONE:56713184500» y el «PHONE:44 273 32 16»
me llego el codigo «SECRET:482913» al celu
ingresé el código «SECRET:4821» y dice que expiró
me pide un codigo, puse «SECRET:482913» y nada
me llegó un sms con el «SECRET:482913»
no llega el pedido, «PHONE:9 8765 4321»
ya me llegó el código, es «SECRET:771204»
el sms dice «SECRET:7712» pero no lo acepta
mi pin de retiro es «SECRET:7712»
Tu código es «SECRET:482 913». No lo compartas
«SECRET:482913» es tu código de verificación
the code you texted, code «SECRET:48291», is wrong
Your one-time code: «SECRET:482913»
mi ubicacion «COORDINATE:-33.448890», «COORDINATE:-70.669265»
ven a «COORDINATE:-33,44889» «COORDINATE:-70,66926» porfa
https://maps.example/@«COORDINATE:-33.4488»,«COORDINATE:-70.6692»,15z
gps «COORDINATE:40.416775», «COORDINATE:3.703790»
latitud «COORDINATE:-33.448» y longitud «COORDINATE:-70.669»
«COORDINATE:33°26'56"S» «COORDINATE:70°40'09.4"W»
«ADDRESS:gabriela mistral 349 torre A 304»
«ADDRESS:marta brunet 77 block 3 depto 21»
«ADDRESS:eusebio lillo 349 edificio B 1204»
nos vemos en «ADDRESS:arturo prat 455»
en [NAME_1] «ADDRESS:1520» me dejaron el pedido
queda por [NAME_1] «ADDRESS:88 casa 4»
""".strip().splitlines()
PERSONAL += [
    "«RUT:12.3\u200b45.6\u00ad78\u20115» «PHONE:9\u00a08765\u202f4321»",
    "İ e\u0301 «EMAIL:jose\u0301@ejemplo.cl» \ud83d",
    "«SECRET:-----BEGIN PRIVATE KEY-----\nbm90IGEga2V5\n-----END PRIVATE KEY-----» fin",
]

HARMLESS = r"""
cuesta $1.250.000 o $ 12.345.678
son 12.500.000 pesos, 1.250.000 - 3 cuotas
$1.250.000-3 cuotas
entre 1.000.000-2.000.000 y 100.000 - 200.000
el saldo de mi cuenta es 1.250.000
en mi cuenta tengo 1250000
me cobraron 1234567 en la tarjeta
USD 1,234,567.89 y 987654321 pesos
$12.345.678 5 veces
el total es 123.456.789 y $1.200.150.200
el 25/12/2026 a las 14:30, o 2026-12-25T14:30:00.123456Z
del 01-02-2024 al 15-03-2024, 20241225
entre 2019-2024, años 2021 2022 2023 2024
atienden de 09:00 a 18:00 900 personas
pedido 987654321
mi número de pedido es 123456785
orden n° 12345678-9
order #4155552671 and #123456785
boleta 1234567, folio 45678912
ORD-987654321 y PED-2024-001234
seguimiento 9876543210987654
order 112-1234567-1234567
versión 1.2.3.4, v10.0.19045.1 y 2.14.1
python 3.11.7 con react@18.2.0 y logo@2x.png
iPhone 15 Pro 256GB, RTX 4090, Galaxy S24, PS5, WH-1000XM5
vuelo LA1234 a Santiago
ISBN 978-3-16-148410-0, EAN 7801234567894
ley 19.628 artículo 12
550e8400-e29b-41d4-a716-446655440000
commit 9fceb02d0ae598e95dc970b74767f19372d61af8
created 1735137000 and 1735137000123
pi es 3.14159265358979 y 0.123456785
mi pedido va en camino hace 3 días
el camino dura 45 minutos
despachan a Puerto Montt en 24 horas?
envío a regiones 3990 pesos
vivo en Santiago hace 10 años
envío a Santiago 3500, gasté 5000 santiago, Villa Alemana 2024
celular samsung 1299990
mi clave es inválida. My password is expired. La clave es practicar.
la plaza abre a las 10
hay 2 tiendas en Providencia
a 500 GB hard drive, 3 days on the road
olvidé mi clave, la clave es incorrecta
mi clave no funciona desde el 2024
la clave tiene 4 dígitos
my password is wrong and my pin is blocked
tarjeta terminada en 4321, **** 4321, 411111******1111
look at example.com or meet me at 5
nos vemos @ 5pm, 3 @ 1.990
@media print, @types/node
http://127.0.0.1:8000/clientes/ayuda?page=2&q=zapatos
la empresa nació en 1990
Darwin was born on 12 February 1809
std::vector a 12:30:45
[RUT_1] y [NAME_12], clave [SECRET_1], Bearer ${BOT_TOKEN}
100% seguro, 50%25, R&D; C:\temp
$1.299.990, 3 cuotas y 1.299.990*3
son 2.345.678 (3 productos)
precios 1500, 2500, 3500, 4500 o 1299/1399/1499/1599
me cobraron 1299990.- en la cuenta
pedido 15678432, 1 producto
OT 976543218 y cód. 976543219
976543218 es mi número de pedido, no ha llegado
boleta electrónica 976543218
compré un celular, el pedido es 55443322
compré el celular de oferta y mi número de orden es 55443322
cambiar el rut de la factura 1234567
compré los zapatos 42 en santiago
es para las air max 270
pagué en las cuotas 1500 de interés
el sitio web lote 3, en los años 1980
pasaje a temuco 12.500
voy camino a casa 1800 hrs
mi auto es un mg 2021, camioneta np 300
mi correo es incorrecto, mi correo es el mismo de gmail
me llegó un mail: error404
tod@s l@s amig@s com
cambié la clave el 2024
la clave que me llegó el 12/03 no sirve
olvidé la clave; iphone13 nuevo
2026 es la clave del éxito
el código del producto es 445566
me llegó el producto con código 445566
me llega el código de error 40312 al ingresar
me llegó el código de seguimiento 44556677 por sms
mi código de descuento es 202425, y el código 4455 no tiene stock
no me llega el código hace 2 días, desde las 10:30
total 1234567.0, pedido 956781234.0, son 12345678.0 pesos
de -12.500 a 3.990, o 12.990, 15.990
scores 0.9134, -0.2211 y [1.2345, -2.3456, 3.4567]
el dólar a 943.2512, 12.5000 más
transferir a [NAME_1] 2500, y a gabriela mistral 1500
gabriela mistral 1945, premio nobel
en [NAME_1] 120 personas, hasta [NAME_1] 2024
el sku 391234567 y el 812345670
""".strip().splitlines()


@pytest.fixture(scope="module")
def anonymizer():
    return Anonymizer(PrivacyConfig(names="rules"))


@pytest.mark.parametrize("example", PERSONAL + HARMLESS, ids=ascii)
def test_exactly_the_marked_values_are_found(anonymizer, example):
    assert marked(anonymizer, MARK.sub(r"\2", example)) == example


@pytest.mark.parametrize("recase", [str.lower, str.upper])
def test_capitals_make_no_difference(anonymizer, recase):
    cased = ("SECRET", "\\", "AB123CD", "dateOf", "İ", "ﬁ", "62704", "calle Los", "31008")
    for example in PERSONAL:
        if not any(part in example for part in cased):
            text = recase(MARK.sub(r"\2", example))
            assert marked(anonymizer, text).lower() == recase(example).lower()


@pytest.mark.parametrize("joint", [", ", ". ", "\n", " y "], ids=ascii)
def test_what_comes_before_or_after_hides_nothing(anonymizer, joint):
    neighbours = random.Random(joint)
    for example in PERSONAL:
        other = neighbours.choice(PERSONAL + HARMLESS)
        for pair in (example + joint + other, other + joint + example):
            text = MARK.sub(r"\2", pair)
            masked = anonymizer.mask_identifiers(text)
            assert not [v for _, v in MARK.findall(pair) if text.count(v) == 1 and v in masked]


@pytest.mark.parametrize("area", CHILEAN_AREAS)
def test_every_chilean_area_code_is_known(anonymizer, area):
    for written in ("{}3184500", "{} 318 4500", "({}) 3184500", "56{}3184500", "0{}-2733216"):
        phone = written.format(area)
        assert anonymizer.mask(f"dejé el {phone} ayer") in (
            "dejé el [PHONE_1] ayer",
            "dejé el [RUT_1] ayer",
        )


def test_masking_twice_changes_nothing(anonymizer):
    for example in PERSONAL:
        masked = anonymizer.mask(MARK.sub(r"\2", example))
        assert anonymizer.mask(masked) == masked
        assert anonymizer.identifiers(masked) == []
