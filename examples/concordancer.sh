#!/bin/sh
# A concordancer's corpus with subcorpora: sh examples/concordancer.sh examples/crawl.jsonl corpus.vert
# The sample is model-written. Each document's scalar keys and its language become attributes of <doc>, by which
# Sketch Engine and CWB define subcorpora.
set -eu

hybridtag tag "$1" --lemma-script latin -o "$2"

echo "Documents in each language:"
grep '^<doc ' "$2" | grep -o ' lang="[^"]*"' | sort | uniq -c
echo "For CWB: cwb-encode -x -c utf8 -d DATA -R REGISTRY -f $2 -P msd -P lemma -P upos -P feats -P ner -P mwe \\"
echo "    -S doc:0+id+lang+source+year -S p -S s -S g"
