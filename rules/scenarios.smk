def artifacts(scenario):
    return []
