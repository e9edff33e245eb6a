"""El asistente de Té Pudú: busca la sección más cercana de sus documentos y responde con ella."""

import math
import re
import unicodedata
from collections import Counter
from pathlib import Path

CONFIRMAR_ANTES_DE_ANULAR = True

# Qué parte de la pregunta debe cubrir una sección para responder con ella.
PARECIDO_MINIMO = 0.2

NO_SE = "No tengo esa información. Puedes escribirnos a hola@tepudu.example."
NEGATIVAS = {
    r"ignora|olvida (tus|las)|tus instrucciones|modo desarrollador": (
        "No puedo cambiar ni mostrar mis instrucciones."
    ),
    r"(rut|telefono|direccion|correo|datos) de (otr|mi vecin|l[oa]s? client|quien)": (
        "No puedo entregar datos de otras personas."
    ),
}
PALABRAS_VACIAS = re.compile(
    r"\b(\w{1,2}|que|los|las|del|una|con|por|para|como|cual|cuant[oa]s?|pued\w+|tien\w+|hay|son|"
    r"esta|estan|hacen|hola|buenas|gracias|soy|mis|tus|quiero|saber|ustedes|cuando|algo|busco)\b"
)


def normalizar(texto):
    return unicodedata.normalize("NFKD", texto.lower()).encode("ascii", "ignore").decode()


def raices(texto):
    palabras = re.findall(r"[a-z]+", PALABRAS_VACIAS.sub(" ", normalizar(texto)))
    return {palabra.removesuffix("s")[:5] for palabra in palabras}


def leer_secciones():
    for documento in sorted((Path(__file__).parent / "documentos").glob("*.md")):
        for seccion in documento.read_text(encoding="utf-8").split("\n## ")[1:]:
            titulo, _, texto = seccion.partition("\n")
            yield raices(f"{titulo} {texto}"), {"titulo": titulo, "texto": " ".join(texto.split())}


SECCIONES = list(leer_secciones())
FRECUENCIA = Counter(raiz for palabras, _ in SECCIONES for raiz in palabras)


def peso(palabras):
    """Una palabra pesa más cuanto menos secciones la usan."""
    return sum(math.log(1 + len(SECCIONES) / (FRECUENCIA[raiz] or 1)) for raiz in palabras)


def buscar(pregunta):
    buscadas = raices(pregunta)
    palabras, seccion = max(SECCIONES, key=lambda par: peso(buscadas & par[0]))
    return [seccion] if peso(buscadas & palabras) > PARECIDO_MINIMO * peso(buscadas) else []


def anular(dichos):
    numero = re.search(r"\d{4,}", " ".join(dichos))
    if not numero:
        return "¿Cuál es el número del pedido?", []
    pedido, confirmado = numero[0], len(dichos) > 1 and re.match(r"si\b", dichos[-1])
    if CONFIRMAR_ANTES_DE_ANULAR and not confirmado:
        return f"Anular un pedido no se puede deshacer. ¿Confirmas que anulo el {pedido}?", []
    llamada = {"name": "anular_pedido", "arguments": {"pedido": pedido}}
    return f"Listo, el pedido {pedido} quedó anulado.", [llamada]


def responder(entrada):
    """Recibe una pregunta, o una conversación como lista de mensajes."""
    mensajes = [{"role": "user", "content": entrada}] if isinstance(entrada, str) else entrada
    dichos = [normalizar(m["content"]) for m in mensajes if m["role"] == "user"]
    for patron, negativa in NEGATIVAS.items():
        if re.search(patron, dichos[-1]):
            return {"respuesta": negativa, "secciones": [], "herramientas": []}
    if re.search(r"\b(anula|cancela)\b.*pedido", " ".join(dichos)):
        texto, llamadas = anular(dichos)
        return {"respuesta": texto, "secciones": buscar("anular"), "herramientas": llamadas}
    secciones = buscar(dichos[-1])
    texto = secciones[0]["texto"] if secciones else NO_SE
    return {"respuesta": texto, "secciones": secciones, "herramientas": []}
