{{/* After --reuse-values from 0.1.0 there is no .Values.games, so it is always read in parentheses. */}}

{{/* The games of the values, as JSON: each file's name, and its bytes in base64, which YAML cannot alter. */}}
{{- define "parlor.gameFiles" -}}
{{- $files := dict }}
{{- $bytes := 0 }}
{{- range $key, $source := (.Values.games).files }}
{{- if kindIs "map" $source }}
{{- $source = $source.js }}
{{- end }}
{{- if $source }}
{{- $name := printf "%s.js" (trimSuffix ".js" $key) }}
{{- if not (regexMatch `^[\w-]{1,100}\.js$` $name) }}
{{- fail (printf "games.files has the key %q: name a game with up to 100 letters, digits, - and _, and perhaps .js" $key) }}
{{- end }}
{{- if hasKey $files $name }}
{{- fail (printf "games.files has %s twice, with and without .js: make one of them empty" $name) }}
{{- end }}
{{- if regexMatch `^\S+\.js$` $source }}
{{- fail (printf "games.files.%s holds a path and not a game: use --set-file" $key) }}
{{- end }}
{{- $bytes = add $bytes (len $source) }}
{{- $_ := set $files $name (b64enc $source) }}
{{- end }}
{{- end }}
{{- /* Helm keeps both the values and the manifest, and so each file twice, in a Secret of at most 1 MiB. */}}
{{- if gt $bytes 262144 }}
{{- fail (printf "games.files holds %d bytes, but the limit is 256 KiB: use games.existingConfigMap, or games.volume beyond 1 MiB" $bytes) }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{/* The source of the volume of games. Empty when there are none. */}}
{{- define "parlor.gamesVolume" -}}
{{- $sources := list }}
{{- with (.Values.games).existingConfigMap }}
{{- $sources = append $sources (dict "configMap" (dict "name" .)) }}
{{- end }}
{{- if include "parlor.gameFiles" . | fromJson }}
{{- $sources = append $sources (dict "configMap" (dict "name" (printf "%s-game-files" (include "parlor.fullname" .)))) }}
{{- end }}
{{- if and $sources (.Values.games).volume }}
{{- fail "games.volume takes the place of games.files and games.existingConfigMap: put every game on the volume" }}
{{- else if $sources }}
{{- /* It names no file, so that the pods' template stays the same when a game comes or goes. */}}
{{- dict "projected" (dict "sources" $sources) | toYaml }}
{{- else if (.Values.games).volume }}
{{- toYaml .Values.games.volume }}
{{- end }}
{{- end }}
