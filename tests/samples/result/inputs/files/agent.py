class Agent:
    def __init__(self, observation_space, action_space, seed, complete):
        self.complete = complete

    def act(self, observation, reward):
        return int(self.complete({"messages": [{"role": "user", "content": "Move."}]})["text"])
