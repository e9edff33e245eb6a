"""One conversation, as each chat product exports it. Each shape is a function of its turns."""

import json

from support.log_shapes import SECONDS

TURNS = [
    "Quiero ver mi saldo",
    "Ingresa tu contraseña",
    "Tr3s-Gatos",
    "Tienes saldo a favor.",
    "¿Puedo retirarlo hoy?",
    "Sí, hasta las dos.",
]
COMMENT = "No era eso"


def _numbered(turns, user, bot):
    """Each turn's number, speaker, text and time. They are a minute apart."""
    return [(at, bot if at % 2 else user, text, SECONDS + 60 * at) for at, text in enumerate(turns)]


def _exchanges(turns):
    return [(at, text, turns[at + 1], time) for at, _, text, time in _numbered(turns, "", "")[::2]]


def sharegpt(turns):
    said = [{"from": who, "value": text} for _, who, text, _ in _numbered(turns, "human", "gpt")]
    return [{"id": "c1", "conversations": [{"from": "system", "value": "Eres un banco."}, *said]}]


def _messages(turns):
    return [
        {"role": who, "content": text, "timestamp": time}
        | ({"feedback": {"rating": "down", "comment": COMMENT}} if at == 3 else {})
        for at, who, text, time in _numbered(turns, "user", "assistant")
    ]


def saved(turns):
    return [{"session_id": "c1", "user_id": 7, "messages": _messages(turns)}]


def keyed(turns):
    return [{"c1": {"userId": 7, "messages": _messages(turns)}}]


def keyed_lists(turns):
    return [{"sessions": {"c1": _messages(turns)}}]


def rasa_events(turns):
    events = [{"event": "session_started", "timestamp": SECONDS - 1}]
    for _, who, text, time in _numbered(turns, "user", "bot"):
        events.append({"event": who, "timestamp": time, "text": text, "data": {}})
        events.append({"event": "action", "timestamp": time + 1, "name": "action_listen"})
    return [event | {"sender_id": "7"} for event in events]


def rasa_tracker(turns):
    events = [{k: v for k, v in one.items() if k != "sender_id"} for one in rasa_events(turns)]
    return [{"sender_id": "7", "latest_message": {"text": turns[-2]}, "events": events}]


def rasa_table(turns):
    return [
        {"id": at, "sender_id": "7", "type_name": event["event"], "data": json.dumps(event)}
        for at, event in enumerate(rasa_events(turns))
    ]


def dify_api(turns):
    data = [
        {"id": f"m{at}", "conversation_id": "c1", "inputs": {}, "query": query, "answer": answer}
        | {"from_end_user_id": "7", "created_at": time}
        | {"feedbacks": [{"rating": "dislike", "content": COMMENT}] if at == 2 else []}
        for at, query, answer, time in _exchanges(turns)
    ]
    return [{"limit": 20, "has_more": False, "data": data[::-1]}]


def dify_export(turns):
    disliked = {"rating": "dislike", "content": COMMENT, "from_source": "user"}
    return [
        {"conversation_id": "c1", "message_id": f"m{at}", "query": query, "inputs": {}}
        | {"answer": f"<think>Veamos.</think>{answer}", "feedback": [disliked] if at == 2 else []}
        for at, query, answer, _ in _exchanges(turns)
    ]


def dify_csv(turns):
    return [
        {"end_user_id": "7", "conversation_id": "c1", "message_id": f"m{at}", "created_at": time}
        | {"user_input": query, "app_response": answer}
        | {"feedback_rating": "dislike" * (at == 2), "feedback_content": COMMENT * (at == 2)}
        for at, query, answer, time in _exchanges(turns)
    ]


def _chatwoot_messages(turns):
    survey = {"csat_survey_response": {"rating": 1, "feedback_message": COMMENT}}
    messages = [
        {"id": 10 * at, "message_type": kind, "content": text, "created_at": time, "sender": sender}
        for at, (kind, sender), text, time in _numbered(
            turns, (0, {"id": 7, "type": "contact"}), (1, {"id": 2, "type": "agent_bot"})
        )
    ]
    others = [
        {"id": 11, "message_type": 1, "content": "Parece un fraude", "private": True},
        {"id": 12, "message_type": 2, "content": "Asignada a Soporte"},
    ]
    messages[2:2] = [one | {"created_at": SECONDS + 61} for one in others]
    messages.insert(
        6,
        {"id": 31, "message_type": 3, "content": "Califícanos", "created_at": SECONDS + 181}
        | {"content_attributes": {"submitted_values": survey}},
    )
    return [{"conversation_id": 5, "private": False} | one for one in messages]


def chatwoot_api(turns):
    return [{"meta": {"labels": []}, "payload": _chatwoot_messages(turns)}]


def chatwoot_webhooks(turns):
    """A message is sent again whenever it changes."""
    names = ("incoming", "outgoing", "activity", "template")
    return [
        {key: value for key, value in message.items() if key != "conversation_id"}
        | {"event": event, "message_type": names[message["message_type"]]}
        | {"conversation": {"id": 5}}
        for message in _chatwoot_messages(turns)
        for event in ("message_created", "message_updated")
    ]


def open_webui(turns):
    tree = {
        f"m{at}": {"role": who, "content": text, "timestamp": time}
        | {"parentId": f"m{at - 1}" if at else None, "childrenIds": [f"m{at + 1}"]}
        for at, who, text, time in _numbered(turns, "user", "assistant")
    }
    tree["m3"]["annotation"] = {"rating": -1, "comment": COMMENT, "details": {"rating": 2}}
    return [{"id": "c1", "user_id": "7", "chat": {"history": {"messages": tree}}}]


def open_webui_feedback(turns):
    (chat,) = open_webui(turns)
    rating = chat["chat"]["history"]["messages"]["m3"].pop("annotation")
    about = {"user_id": "7", "type": "rating", "data": rating, "meta": {"message_id": "m3"}}
    return [about | {"snapshot": {"chat": chat}}]


# Each shape, with what it holds besides the text.
EXPORTS = {
    sharegpt: "",
    saved: "time user feedback",
    keyed: "time user feedback",
    keyed_lists: "time feedback",
    rasa_events: "time user",
    rasa_tracker: "time user",
    rasa_table: "time user",
    dify_api: "time user feedback",
    dify_export: "feedback",
    dify_csv: "time user feedback",
    chatwoot_api: "time user feedback",
    chatwoot_webhooks: "time user feedback",
    open_webui: "time user feedback",
    open_webui_feedback: "time user feedback",
}
