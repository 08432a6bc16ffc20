"""A scripted model that speaks the streaming APIs of Anthropic, OpenAI and Google.

A prompt names a script as "do-NAME". Each step of it is one tool call: {"write": PATH, "text": ...},
{"shell": COMMAND} or {"mcp": TOOL, "input": ...}, where TOOL may also be one of the agent's own.
The model keeps no state: it counts the tool results
that follow the prompt. Its last words name every script of the conversation, as in "Finished: one two."
"""

import json
import re
import uuid
from collections.abc import Iterable
from typing import Any

Object = dict[str, Any]
SCRIPT = re.compile(r"\bdo-([a-z]+)\b")


def next_move(turns: list[str | None], scripts: Object) -> Any:
    """`turns` holds each text of the user, and None for each tool result. Gives a step, or the last words."""
    names, results = [], 0
    for turn in turns:
        if turn is None:
            results += 1
        elif found := [name for name in SCRIPT.findall(turn) if name in scripts]:
            names.append(found[-1])
            results = 0
    if names and results < len(scripts[names[-1]]):
        return scripts[names[-1]][results]
    return "Finished: " + " ".join(names) + "."


def tool_ending(names: Iterable[str], ending: str) -> str:
    return next(name for name in names if name.lower().endswith(ending))


def parts_of(content: str | list[Object]) -> list[Object]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def stream(events: list[Object]) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic(request: Object, scripts: Object) -> str:
    turns = [
        None if part["type"] == "tool_result" else part.get("text", "")
        for message in request["messages"]
        if message["role"] == "user"
        for part in parts_of(message["content"])
    ]
    tools = {tool["name"]: tool for tool in request.get("tools", [])}
    move = next_move(turns, scripts) if tools else "A title"
    block: Object
    if isinstance(move, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": move}
    else:
        if "shell" in move:
            name, given = tool_ending(tools, "bash"), {"command": move["shell"], "description": "A step"}
        elif "write" in move:
            name = "Write" if "Write" in tools else "write"
            given = {"file_path" if name == "Write" else "filePath": move["write"], "content": move["text"]}
        else:
            name, given = tool_ending(tools, move["mcp"]), move["input"]
        block = {"type": "tool_use", "id": "toolu_" + uuid.uuid4().hex, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": "msg_" + uuid.uuid4().hex, "type": "message", "role": "assistant", "model": request["model"]}
    stop = "end_turn" if isinstance(move, str) else "tool_use"
    return stream(
        [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def openai(request: Object, scripts: Object) -> str:
    turns: list[str | None] = []
    for entry in request["input"]:
        if entry.get("type", "").endswith("call_output"):
            turns.append(None)
        elif entry.get("role") == "user":
            turns += [part.get("text", "") for part in parts_of(entry["content"])]
    move = next_move(turns, scripts)
    call = {"type": "function_call", "call_id": "call_" + uuid.uuid4().hex}
    item: Object
    if isinstance(move, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": move}]}
    elif "shell" in move:
        given = {"cmd": move["shell"], "yield_time_ms": 120000}
        item = {**call, "name": "exec_command", "arguments": json.dumps(given)}
    elif "write" in move:
        patch = f"*** Begin Patch\n*** Add File: {move['write']}\n+{move['text']}*** End Patch\n"
        item = {**call, "type": "custom_tool_call", "name": "apply_patch", "input": patch}
    else:
        item = {**call, "name": move["mcp"], "arguments": json.dumps(move["input"])}
        if move["mcp"] != "request_user_input":
            item["namespace"] = "mcp__paddock"
    response = {"id": "resp_" + uuid.uuid4().hex}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    return stream(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
    )


def google(request: Object, scripts: Object) -> str:
    """Gives one answer, which the caller sends whole or as a stream."""
    turns = [
        None if "functionResponse" in part else part.get("text", "")
        for content in request["contents"]
        if content.get("role") == "user"
        for part in content["parts"]
    ]
    tools = [tool["name"] for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])]
    # Without tools it is asking which model should answer.
    move = next_move(turns, scripts) if tools else json.dumps({"complexity_reasoning": "", "complexity_score": 1})
    part: Object
    if isinstance(move, str):
        part = {"text": move}
    elif "shell" in move:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": move["shell"]}}}
    elif "write" in move:
        part = {"functionCall": {"name": "write_file", "args": {"file_path": move["write"], "content": move["text"]}}}
    else:
        part = {"functionCall": {"name": tool_ending(tools, move["mcp"]), "args": move["input"]}}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return json.dumps({"candidates": [candidate], "usageMetadata": usage})
