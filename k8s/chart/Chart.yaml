apiVersion: v2
name: belfry
description: Calls a URL at a given time, never early and at least once.
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.28.0-0"
