# The agents that `--agent NAME` knows. Give `--presets FILE` to add your own, in this form. See docs/agents.md.
format: 1
agents:
  mini-swe-agent:
    version: 2.4.6
    install: install_python "mini-swe-agent==$LOCKSTEP_AGENT_VERSION" mini
    command: |
      export MSWEA_CONFIGURED=true MSWEA_COST_TRACKING=ignore_errors LITELLM_LOCAL_MODEL_COST_MAP=True
      provider=$LOCKSTEP_PROVIDER
      [ "$provider" != google ] || { provider=gemini; export GEMINI_API_BASE="$GOOGLE_GEMINI_BASE_URL/v1beta"; }
      class=litellm
      [ "$LOCKSTEP_PROTOCOL" != responses ] || class=litellm_response
      exec "$LOCKSTEP_AGENT_DIR/bin/mini" --yolo --exit-immediately --model "$provider/$LOCKSTEP_MODEL" --model-class $class \
        --cost-limit 0 --output "$HOME/mini.traj.json" --task "$(cat "$LOCKSTEP_PROMPT")"

  pi:
    version: 0.73.1
    install: install_npm "@mariozechner/pi-coding-agent@$LOCKSTEP_AGENT_VERSION" pi
    command: |
      # Told that a model reasons, pi would ask Anthropic and Google for it in a form that their newer models refuse.
      reasoning=false
      case $LOCKSTEP_PROTOCOL in
        chat) api=openai-completions url=$OPENAI_BASE_URL ;;
        responses) api=openai-responses url=$OPENAI_BASE_URL reasoning=true ;;
        messages) api=anthropic-messages url=$ANTHROPIC_BASE_URL ;;
        gemini) api=google-generative-ai url=$GOOGLE_GEMINI_BASE_URL/v1beta ;;
      esac
      export PI_OFFLINE=1 PI_CODING_AGENT_DIR="$HOME/.pi-trial"
      mkdir -p "$PI_CODING_AGENT_DIR"
      cat >"$PI_CODING_AGENT_DIR/models.json" <<JSON
      { "providers": { "lockstep": { "baseUrl": "$url", "api": "$api", "apiKey": "OPENAI_API_KEY",
        "models": [{ "id": "$LOCKSTEP_MODEL", "reasoning": $reasoning,
          "contextWindow": ${LOCKSTEP_CONTEXT_TOKENS:-128000}, "maxTokens": ${LOCKSTEP_OUTPUT_TOKENS:-16384} }] } } }
      JSON
      exec "$LOCKSTEP_AGENT_DIR/bin/pi" --print --no-session --provider lockstep --model "$LOCKSTEP_MODEL" <"$LOCKSTEP_PROMPT"

  opencode:
    version: 1.19.5
    install: |
      install_npm "opencode-ai@$LOCKSTEP_AGENT_VERSION" opencode
      # Its search tools would fetch this when they are first used.
      own_runtime ripgrep ripgrep || true
    command: |
      reasoning=false
      case $LOCKSTEP_PROTOCOL in
        chat) sdk=openai-compatible url=$OPENAI_BASE_URL ;;
        responses) sdk=openai url=$OPENAI_BASE_URL reasoning=true ;;
        messages) sdk=anthropic url=$ANTHROPIC_BASE_URL/v1 ;;
        gemini) sdk=google url=$GOOGLE_GEMINI_BASE_URL/v1beta ;;
      esac
      tools=${XDG_CACHE_HOME:-$HOME/.cache}/opencode/bin
      mkdir -p "$tools" && ln -sf "$LOCKSTEP_AGENT_DIR/ripgrep/bin/rg" "$tools/rg"
      export OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1
      export OPENCODE_DISABLE_PROJECT_CONFIG=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1
      OPENCODE_CONFIG_CONTENT=$(cat <<JSON
      { "provider": { "lockstep": { "npm": "@ai-sdk/$sdk",
          "models": { "$LOCKSTEP_MODEL": { "reasoning": $reasoning,
            "limit": { "context": ${LOCKSTEP_CONTEXT_TOKENS:-0}, "output": ${LOCKSTEP_OUTPUT_TOKENS:-0} } } },
          "options": { "baseURL": "$url", "apiKey": "$OPENAI_API_KEY" } } },
        "permission": { "webfetch": "deny", "websearch": "deny" }, "share": "disabled", "snapshot": false }
      JSON
      )
      export OPENCODE_CONFIG_CONTENT
      exec "$LOCKSTEP_AGENT_DIR/bin/opencode" run --pure --auto --title trial --model "lockstep/$LOCKSTEP_MODEL" <"$LOCKSTEP_PROMPT"

  codex:
    version: 0.177.3
    providers: [openai]
    install: install_npm "@openai/codex@$LOCKSTEP_AGENT_VERSION" codex
    command: |
      export CODEX_HOME="$HOME/.codex-trial"
      mkdir -p "$CODEX_HOME"
      cat >"$CODEX_HOME/config.toml" <<TOML
      model_provider = "lockstep"
      web_search = "disabled"
      # A login shell would read /etc/profile, which sets PATH anew.
      allow_login_shell = false
      [model_providers.lockstep]
      name = "Lockstep"
      base_url = "$OPENAI_BASE_URL"
      env_key = "OPENAI_API_KEY"
      wire_api = "responses"
      TOML
      exec "$LOCKSTEP_AGENT_DIR/bin/codex" exec --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check \
        --color never --model "$LOCKSTEP_MODEL" - <"$LOCKSTEP_PROMPT"

  claude-code:
    version: 2.1.358
    providers: [anthropic]
    install: install_npm "@anthropic-ai/claude-code@$LOCKSTEP_AGENT_VERSION" claude
    command: |
      export IS_SANDBOX=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CONFIG_DIR="$HOME/.claude-trial"
      [ "${LOCKSTEP_REASONING_EFFORT-}" != none ] || export MAX_THINKING_TOKENS=0
      exec "$LOCKSTEP_AGENT_DIR/bin/claude" --print --permission-mode bypassPermissions --model "$LOCKSTEP_MODEL" \
        --no-session-persistence --disallowedTools WebSearch,WebFetch <"$LOCKSTEP_PROMPT"

  gemini-cli:
    version: 0.72.0
    providers: [google]
    install: install_npm "@google/gemini-cli@$LOCKSTEP_AGENT_VERSION" gemini
    command: |
      mkdir -p "$HOME/.gemini"
      cat >"$HOME/.gemini/settings.json" <<JSON
      { "security": { "auth": { "selectedType": "gemini-api-key" } },
        "privacy": { "usageStatisticsEnabled": false },
        "tools": { "exclude": ["google_web_search", "web_fetch"] } }
      JSON
      unset GOOGLE_API_KEY
      exec "$LOCKSTEP_AGENT_DIR/bin/gemini" --model "$LOCKSTEP_MODEL" --approval-mode yolo --skip-trust <"$LOCKSTEP_PROMPT"
