"""Word lists for finding street addresses, in lower case without accents."""

import re

from baremo.privacy.detectors.text_features import any_of, vocabulary

STREETS = vocabulary(
    """calle avenida av avda avd ave pasaje psje psj pje pj pasage camino carrera cra kra cl cll
    jiron jr paseo plaza pza carretera ctra callejon diagonal transversal bulevar boulevard blvd
    ronda glorieta travesia alameda costanera calzada privada rambla carrer rua rue
    urbanizacion urb poblacion villa parcela condominio pz pso viale piazza corso strada
    travessa estrada praca chemin quai ul"""
)
ENGLISH_STREETS = vocabulary(
    """street st avenue ave road rd boulevard blvd lane ln drive dr court ct way place pl
    terrace square sq highway hwy parkway pkwy circle crescent close trail alley str turnpike
    pike plaza gardens grove"""
)
DWELLINGS = vocabulary(
    """depto dpto dep depa dto departamento apto apt apartamento apartment oficina of ofic piso casa
    torre block bloque local suite unit flat interior int puerta portal escalera esc"""
)
# Words that may introduce an address.
CUES = vocabulary(
    """vivo vive vivimos direccion domicilio domiciliado domiciliada resido reside address live
    despacho despacha despachan envian mandan entregan llega llegan despachar despachen
    despachalo envio enviar envien envienlo enviarlo envialo manden mandar mandalo mandenlo
    entrega entregar entreguen mude cambie ubicado ubicada queda deliver ship dire
    direc dir direcion traigan traer"""
)
TOWNS = vocabulary(
    """santiago stgo providencia nunoa maipu vitacura macul penalolen recoleta independencia
    quilicura pudahuel renca huechuraba conchali cerrillos colina lampa buin valparaiso quilpue
    concon concepcion talcahuano temuco antofagasta iquique arica calama copiapo coquimbo
    rancagua talca curico chillan valdivia osorno coyhaique las_condes la_florida la_reina
    puente_alto lo_barnechea san_miguel san_bernardo la_cisterna estacion_central quinta_normal
    la_pintana el_bosque la_granja lo_prado lo_espejo cerro_navia san_joaquin vina_del_mar
    la_serena puerto_montt puerto_varas punta_arenas villa_alemana comuna san_ramon
    pte_alto pirque padre_hurtado penaflor talagante melipilla paine calera_de_tango isla_de_maipo
    el_monte curacavi tiltil chicureo vina renaca quillota la_calera limache quintero san_antonio
    san_felipe los_andes la_ligua casablanca alto_hospicio tocopilla vallenar ovalle illapel machali
    rengo san_fernando santa_cruz pichilemu linares cauquenes parral molina san_carlos san_javier
    los_angeles chiguayante hualpen penco coronel lota san_pedro_de_la_paz arauco lebu canete angol
    padre_las_casas villarrica pucon lautaro la_union panguipulli ancud castro quellon calbuco
    pedro_aguirre_cerda frutillar puerto_aysen puerto_natales"""
)
# Santiago's avenues, which people write with nothing but a number.
AVENUES = vocabulary(
    """alameda apoquindo providencia irarrazaval vicuna_mackenna gran_avenida tobalaba pajaritos
    bilbao huerfanos agustinas teatinos amunategui manquehue americo_vespucio"""
)
# People whom many streets are named for. Before a house's number, such a name is the street.
NAMESAKES = vocabulary(
    """arturo_prat gabriela_mistral pablo_neruda manuel_montt pedro_montt manuel_rodriguez
    manuel_bulnes diego_portales andres_bello pedro_de_valdivia bernardo_o'higgins
    bernardo_ohiggins o'higgins ohiggins jose_miguel_carrera ramon_freire anibal_pinto
    blanco_encalada eleuterio_ramirez ignacio_carrera_pinto salvador_allende eduardo_frei
    jorge_alessandri arturo_alessandri eliodoro_yanez antonio_varas camilo_henriquez
    barros_arana diego_de_almagro cristobal_colon simon_bolivar benito_juarez violeta_parra
    jose_joaquin_perez ricardo_lyon lord_cochrane balmaceda baquedano caupolican"""
)
NAMESAKE_WORDS = frozenset(re.split("[_']", name)[-1] for name in NAMESAKES)
AVENUE_WORDS = frozenset(avenue.split("_")[-1] for avenue in AVENUES)
TOWN_WORDS = frozenset(max(town.split("_"), key=len) for town in TOWNS)
RURAL = vocabulary("parcela sitio lote manzana mz")
POSTAL = vocabulary("postal postcode zip zipcode cp cep box casilla apartado")
# Words that are never in a street's name. They keep "en camino hace 3 días" from matching.
NOT_NAMES = any_of(
    """a al ante con desde en entre hace hacia hasta para por que sin sobre y o u es son era
    fue esta estan hay mi mis tu su sus un una unos me te se le lo no si ya pero como
    cuando donde mas menos cuesta vale sale tiene tengo quiero necesito llega llego cierra abre
    atiende demora tarda dura hoy manana ayer lunes martes miercoles jueves viernes sabado
    pedido orden compra boleta factura numero nro codigo gratis total ano dia hora sera seria
    favor ip web mac correo in on at to for from with and or is are was my your it this that an
    by per i you we order over than minutes minute min mins hours hour days day weeks miles km
    times more pedidos ordenes compras boletas facturas numeros codigos cuotas anos dias horas"""
)
# Words after a number that show it is not a house's number.
MEASURES = any_of(
    """dias dia horas hora hrs hr h minutos min semanas meses anos veces pesos lucas mil cuotas
    km kms metros cuadras am pm personas unidades productos days hours minutes weeks months
    years de_enero de_febrero de_marzo de_abril de_mayo de_junio de_julio de_agosto
    de_septiembre de_octubre de_noviembre de_diciembre gb tb"""
)
