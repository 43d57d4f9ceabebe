package templates

import _ "embed" // for go:embed

var (
	//go:embed inspector-prompt.md
	inspectorPrompt string
	//go:embed skill.md
	skill string
	// Both routes end in the same rules, so that they give the same answer.
	//go:embed inspector-rules.md
	inspectorRules string
	//go:embed answer-schema.json
	answerSchema string
)

// InspectorPrompt returns the system prompt of a headless inspection.
func InspectorPrompt() string { return inspectorPrompt + inspectorRules }

// Skill returns the SKILL.md with which an assistant runs a checkup.
func Skill() string { return skill + inspectorRules }

// AnswerSchema returns the JSON Schema of an inspector's answer.
func AnswerSchema() string { return answerSchema }
