"""A Stanford CoreNLP server's sentiment annotator as a model.

java -mx4g -cp '*' edu.stanford.nlp.pipeline.StanfordCoreNLPServer -port 9000
triax run glue/sst2 -m python:examples/corenlp_sentiment.py:classify
"""

import json
import os
from urllib.parse import urlencode
from urllib.request import urlopen

SERVER = os.environ.get("CORENLP_URL", "http://localhost:9000")
PROPERTIES = {"annotators": "sentiment", "ssplit.isOneSentence": "true", "outputFormat": "json"}


def classify(prompt, question):
    address = f"{SERVER}/?{urlencode({'properties': json.dumps(PROPERTIES)})}"
    with urlopen(address, data=question.encode(), timeout=60) as reply:
        [sentence] = json.load(reply)["sentences"]
    very_bad, bad, neutral, good, very_good = sentence["sentimentDistribution"]
    return {"negative": very_bad + bad, "neutral": neutral, "positive": good + very_good}
