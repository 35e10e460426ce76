{{- /* These are hooks, so that no upgrade makes them anew, and they outlast the release as its volumes do. */}}
{{- if .Values.makeSecrets }}
{{- $stored := lookup "v1" "Secret" .Release.Namespace "belfry-redis" }}
{{- $password := dig "data" "password" (randAlphaNum 64 | b64enc) $stored | b64dec }}
{{- $secrets := dict "belfry-admin" (dict "key" (randAlphaNum 64)) }}
{{- if not (lookup "v1" "Secret" .Release.Namespace "belfry-admin") }}
{{- $_ := set $secrets "belfry-secrets-key" (dict "BELFRY_SECRETS_KEY" (randAlphaNum 64)) }}
{{- end }}
{{- if .Values.redis.bundled }}
{{- $url := printf "redis+sentinel://:%s@%s/belfry" $password (include "belfry.three" "belfry-redis-#-stable:26379") }}
{{- $_ := set $secrets "belfry-redis" (dict "password" $password) }}
{{- $_ := set $secrets "belfry-servers" (dict "BELFRY_REDIS_URL" $url "BELFRY_REDIS_SENTINEL_PASSWORD" $password) }}
{{- else if lookup "v1" "ServiceAccount" .Release.Namespace "default" }}
{{- $url := lookup "v1" "Secret" .Release.Namespace "belfry-servers" | dig "data" "BELFRY_REDIS_URL" "" | b64dec }}
{{- if or (not $url) (contains "@belfry-redis-0" $url) }}
{{- fail "redis.bundled is false, so first put the BELFRY_REDIS_URL of your own Redis in the secret belfry-servers. To move a store there, see `belfry copy-store`." }}
{{- end }}
{{- end }}
{{- range $name, $data := $secrets }}
{{- if not (lookup "v1" "Secret" $.Release.Namespace $name) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  annotations: { helm.sh/hook: pre-install }
stringData: {{ toJson $data }}
{{- end }}
{{- end }}
{{- end }}
