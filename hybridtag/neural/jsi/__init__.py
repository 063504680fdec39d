"""The BiLSTM tagger of Ljubešić (2018)."""
