"""The vocabulary of keys and headers, and the splitting of a key into its words."""

import re
from functools import lru_cache

from baremo.domain.text import folded
from baremo.privacy.detectors.cues import HARMLESS, MONEY, words_for
from baremo.privacy.detectors.text_features import vocabulary
from baremo.privacy.placeholders import PLACEHOLDER

Words = tuple[str, ...]

RUTS = vocabulary("rut ruts")
IDS = vocabulary(
    """dni nie nif curp rfc cuit cuil cedula ci nit ruc cpf cnpj ssn itin nss nuip dui carnet
    identidad identificacion identification identity documento document taxpayer licencia license
    licence ficha mrn"""
)
# These name an identifier before "id" or "number".
ISSUERS = vocabulary("national nacional tax fiscal tributario government gov citizen social legal")
PASSPORTS = vocabulary("pasaporte passport passaporte")
PHONES = vocabulary(
    """telefono telefonos telefone telefonico fono fonos tel telf tlf tfno cel celu celular
    celulares movil whatsapp wsp phone phones telephone mobile cell cellphone fax msisdn"""
)
CARDS = vocabulary("tarjeta tarjetas card cards pan cartao")
ACCOUNTS = vocabulary("cuenta cuentas cta account accounts acct iban clabe cbu cvu cci conta")
EMAILS = vocabulary("email emails mail correo correos")
PLATES = vocabulary("patente patentes placa ppu plate matricula")
BIRTHS = vocabulary("nacimiento nac fnac nacio birth birthday born dob bdate cumpleanos nascimento")
ADDRESSES = vocabulary(
    "direccion direcciones dir domicilio domicilios address addresses addr endereco residencia"
)
STREETS = vocabulary("calle street avenida pasaje logradouro rua")
FLATS = vocabulary("depto dpto apto apartment apartamento postal postcode zip cep")
HOUSE_NUMBERS = vocabulary(
    """numero num nro no n number nr numeracion altura departamento piso floor torre tower block
    casa house oficina unit suite flat edificio building interior exterior ext int complemento"""
)
COORDINATES = vocabulary(
    """lat latitud latitude lon lng long longitud longitude coordenadas coordinates coords coord gps
    geo geolocation geolocalizacion ubicacion location posicion position pos point"""
)
PASSWORDS = vocabulary("password passwords passwd pwd passphrase contrasena contrasenia senha")
SECRETS = vocabulary(
    "clave claves pin pass passcode cvv cvc otp totp token secret secreto secreta apikey"
)
CODES = vocabulary("codigo codigos cod code codes")
# These make a code a secret.
VERIFICATION = vocabulary(
    """verificacion verification verificar verify validacion seguridad security acceso access sms
    auth mfa fa recuperacion recovery activacion activation"""
)
NAMES = vocabulary("nombre nombres nom name names")
SURNAMES = vocabulary("apellido apellidos surname paterno materno fname lname")
# These make a name a person's.
NAME_PARTS = vocabulary("first last full given family middle maiden completo primer segundo pila")
USERS = vocabulary("user users usuario usuarios")
HANDLES = vocabulary("login nick nickname instagram twitter tiktok telegram")
PEOPLE = USERS | vocabulary(
    """cliente clientes customer customers client titular holder owner dueno propietario paciente
    pacientes patient patients persona personas person people contacto contactos contact contacts
    destinatario destinatarios recipient receptor beneficiario beneficiarios beneficiary remitente
    sender pasajero pasajeros passenger passengers comprador buyer pagador payer empleado empleados
    employee trabajador alumno alumnos estudiante student medico medicos doctor profesional
    ejecutivo vendedor conductor repartidor driver asegurado afiliado socio member huesped guest
    apoderado madre conyuge deudor solicitante"""
)
THINGS = vocabulary(
    """producto productos product products articulo articulos plan planes plans tool tools
    herramienta function funcion marca brand modelo model categoria category sucursal sucursales
    tienda store branch banco bank medicamento plato color courier comuna ciudad city region
    provincia pais country moneda currency"""
)
# What a product has and a person does not.
PRODUCT_ATTRIBUTES = vocabulary("sku ean gtin stock talla marca brand arguments parameters")
PRICES = vocabulary("precio price valor")
AMOUNTS = (words_for([MONEY]) - {"valor", "vale", "poblacion"}) | vocabulary(
    """montos subtotal importe limite limit disponible available cuota abono cargo descuento
    discount comision fee interes renta salary puntos points cantidad quantity count stock"""
)
REFERENCES = (words_for([HARMLESS]) - CODES - THINGS - {"time", "error", "item"}) | vocabulary(
    "movimiento movimientos transacciones transactions pago pagos payment payments"
)
STATUSES = vocabulary("estado status state tipo type kind clase canal channel metodo method")
# A key with one of these describes a value and does not hold it: `phone_verified`.
ATTRIBUTES = vocabulary(
    """verificado verified valido valid activo active enabled habilitado required fecha date hora
    time timestamp at created updated expira expires expiry expiration vencimiento length largo min
    max formato format policy politica descripcion description mensaje message error errors errores
    nota notas note notes comentario comment motivo reason url link page pagina next cursor hint
    intentos attempts palabra palabras has is tiene requiere ip mac web horario version dv prefijo
    prefix operador carrier imei precision accuracy pattern example title
    tokens usage bytes opened apertura"""
)
# Beside the name of an identifier these only say which one it is: `cuenta_cargo`, `verified_phone`.
QUALIFIERS = vocabulary(
    """cargo abono cuota descuento discount renta deuda sueldo salary puntos points disponible
    available clp usd eur uf mxn cop ars verificado verified valido valid activo active dv web"""
)
VERBS = vocabulary(
    """get set find search lookup fetch list update change reset create delete send check validate
    verify call obtener buscar consultar listar actualizar cambiar crear eliminar enviar validar
    verificar bloquear recuperar restablecer registrar"""
)
# What APIs wrap a single value in.
WRAPPERS = vocabulary("valor value raw s n string int integer double text texto formatted")
# Words with no meaning of their own here, so that the key above them decides.
NEUTRAL = WRAPPERS | vocabulary(
    """numero numeros num nro no number nr id values dato datos data info item items
    cuerpo body principal primary main nuevo nueva new actual current anterior antigua old
    origen destino from to q query de del la el of the mi tu su y particular personal home work
    trabajo fijo corriente vista cte credito debito credit debit internet unica linea line
    shipping billing facturacion entrega delivery emergencia emergency api key"""
)

KNOWN = frozenset().union(
    *(RUTS, IDS, ISSUERS, PASSPORTS, PHONES, CARDS, ACCOUNTS, EMAILS, PLATES, BIRTHS, ADDRESSES),
    *(
        STREETS,
        FLATS,
        HOUSE_NUMBERS,
        COORDINATES,
        PASSWORDS,
        SECRETS,
        CODES,
        VERIFICATION,
        NAMES,
        SURNAMES,
    ),
    *(
        NAME_PARTS,
        HANDLES,
        PEOPLE,
        THINGS,
        PRODUCT_ATTRIBUTES,
        AMOUNTS,
        REFERENCES,
        STATUSES,
        ATTRIBUTES,
    ),
    *(VERBS, NEUTRAL, {"run", "campo", "field"}),
)
# Shorter words would be found inside any other.
_JOINABLE = frozenset(word for word in KNOWN if len(word) > 2) | {"id", "de", "of"}
_CAMEL_CASE = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_INITIALS = re.compile(r"(?<=\b[a-z])\.(?=[a-z]\b)")
_LEVEL = re.compile(r"[/\[]|(?<=\w\w)\.(?=\w\w)")
_LONGEST_KEY = 120
_LONGEST_JOINED = 30


def levels_of(key: str) -> tuple[Words, ...]:
    """Split a key into levels of words. `cliente.fechaNacimiento` has two levels."""
    return ((),) if len(key) > _LONGEST_KEY else _levels(key)


def words_of(key: str) -> Words:
    return levels_of(key)[-1]


def is_known(key: str) -> bool:
    """Whether the key consists only of words from this vocabulary."""
    words = [word for level in levels_of(key) for word in level if len(word) > 1]
    return bool(words) and KNOWN.issuperset(words) and not re.search(r"\d\d|@", key)


@lru_cache(maxsize=8192)
def _levels(key: str) -> tuple[Words, ...]:
    levels = _LEVEL.split(PLACEHOLDER.sub("masked", key))
    return tuple(filter(None, map(_words, levels))) or ((),)


def _words(level: str) -> Words:
    plain = _INITIALS.sub("", folded(_CAMEL_CASE.sub(" ", level)))
    plain = re.sub(r"one[ _-]?time", "otp", re.sub(r"banco[ _-]?estado", "banco", plain))
    return tuple(
        word for run in re.findall("[a-z]+", plain) for word in _split_compound(run) or (run,)
    )


def _split_compound(joined: str) -> Words:
    """Split `fechanacimiento` into known words, or return none if that is not possible."""
    if joined in KNOWN or len(joined) > _LONGEST_JOINED:
        return ()
    ending_at: dict[int, Words] = {0: ()}
    for end in range(2, len(joined) + 1):
        for start, words in list(ending_at.items()):
            if joined[start:end] in _JOINABLE:
                ending_at[end] = (*words, joined[start:end])
                break
    return ending_at.get(len(joined), ())
