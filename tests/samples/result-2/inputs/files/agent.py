import json
import os
import urllib.request

RULES = "You walk on a grid. Call `act` with 0 for left, 1 for right and 2 for forward. " * 4
TOOL = {"type": "function", "function": {"name": "act", "parameters": {"type": "object"}}}


class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.messages = [{"role": "system", "content": RULES}, {"role": "user", "content": "Go."}]
        self.plan = []

    def act(self, observation):
        if not self.plan:
            body = json.dumps({"model": "any", "messages": self.messages, "tools": [TOOL]})
            url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
            with urllib.request.urlopen(url, body.encode()) as answer:
                message = json.load(answer)["choices"][0]["message"]
            (call,) = message["tool_calls"]
            self.messages += [message, {"role": "tool", "tool_call_id": call["id"], "content": "?"}]
            self.plan = json.loads(call["function"]["arguments"])["actions"]
        return self.plan.pop(0)
