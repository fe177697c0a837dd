"""A scripted model that speaks the vendors' streaming protocols.

Each request that offers tools gets the script's next step. Others, such as for a title or a reader's job, use up none,
and get the one `answer`.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8099  # the network namespace is this run's own
DONE = {"text": "Done."}


def anthropic(step, number):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
    if "text" in step:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", **step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    reason = "end_turn" if "text" in step else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(step, number):
    if "text" in step:
        content = [{"type": "output_text", **step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    elif isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", **step}
    else:
        named = {key: value for key, value in step.items() if key != "input"}
        item = {"type": "function_call", "call_id": f"call_{number}", "arguments": json.dumps(step["input"]), **named}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "output": [item], "usage": usage}},
    ]


def google(step, number):
    part = step if "text" in step else {"functionCall": {"name": step["name"], "args": step["input"]}}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat(step, number):
    if "text" in step:
        delta, reason = {"content": step["text"]}, "stop"
    else:
        function = {"name": step["name"], "arguments": json.dumps(step["input"])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]


PROTOCOLS = {"/v1/messages": anthropic, "/v1/responses": openai, "/v1/chat/": chat, "/v1beta/models/": google}


class Model(ThreadingHTTPServer):
    def __init__(self, steps, answer):
        super().__init__(("127.0.0.1", PORT), Handler)
        self.steps = iter(steps)
        self.answer = {"text": answer}
        self.requests = []
        self.without_tools = []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = next((speak for path, speak in PROTOCOLS.items() if self.path.startswith(path)), None)
        if not protocol or "count" in self.path:
            self.send_error(404)
            return
        has_tools = any(tool.get("functionDeclarations") != [] and tool for tool in body.get("tools", ()))
        if has_tools and "format" not in body.get("text", {}):
            self.server.requests.append(body)
            step = next(self.server.steps, DONE)
        else:
            self.server.without_tools.append(body)
            step = self.server.answer
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(step, len(self.server.requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass
