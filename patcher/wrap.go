package patcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// merge and append reach into an opaque expression by wrapping it in one that has
// the engine do the work. What is written here has to hold for nulls, maps, sets
// and values of the wrong type, on every supported engine. That rules out the
// conditional operator, which converts its results to one type, and try around the
// user's expression, which hides its errors and makes it unknown if any part is.

// wrapMerge replaces the expression at p by itself with patch merged in.
func wrapMerge(e *editor, p *place, patch *node) error {
	if patch.hasComputedKeyWithin() {
		return errOpaquePatch
	}
	return putWrapped(e, p, around(p.expr, func(old string) string { return merged(old, "", patch, "") }))
}

// hasComputedKeyWithin looks through an object and the objects in it.
func (n *node) hasComputedKeyWithin() bool {
	return n.is(objectShape) && slices.ContainsFunc(n.items, func(it *item) bool { return it.computed != "" || it.value.hasComputedKeyWithin() })
}

// wrapAppend replaces the expression at p by itself with v appended to the list
// that the rest of the path names.
func wrapAppend(e *editor, p *place, v *node) error {
	if len(p.rest) == 0 {
		list := p.expr.argument("")
		if !isSurelyList(p.expr) {
			list = listAt(list, "")
		}
		text := appended(list, v, e.op.key, "")
		if p.key == "for_each" && p.up.up == nil {
			text = "toset(" + text + ")" // which takes no list
		}
		return putWrapped(e, p, text)
	}
	return putWrapped(e, p, around(p.expr, func(old string) string { return nestedAppend(old, "", p.rest, v, e.op.key, "") }))
}

func putWrapped(e *editor, p *place, text string) error {
	if p.expr.role == references || p.expr.role == verbatim {
		return fail("Constant required", "the engine does not evaluate %s, so it cannot be wrapped.", p)
	}
	return p.put(e, expression(text))
}

// around writes an expression that may need old several times. It then binds old
// to a name, unless it is a mere reference, or its text would multiply with each rule.
func around(old *node, write func(old string) string) string {
	text, bound := old.argument(""), write("tap_old")
	if strings.ContainsAny(text, "({[\"\n ") && strings.Count(bound, "[tap_old]") > 1 {
		return "[for tap_old in [" + text + "] : " + bound + "][0]"
	}
	return write(text)
}

// objectAt writes the object that old has at access, or {} if there is none.
func objectAt(old, access string) string {
	return fmt.Sprintf("merge([for v in [%s] : v%s if can(keys(v%[2]s))]...)", old, access)
}

// presentAt writes a list of what old has at access, which is empty if that is
// missing or null. A collection is compared by its length: compared itself, one
// sensitive element would make all of it sensitive.
func presentAt(old, access string) string {
	return fmt.Sprintf("[for v in [%s] : v%s if try(length(v%[2]s), v%[2]s, null) != null]", old, access)
}

// listAt writes the list or set that old has at access as a list, or [] if there
// is none. reverse is the one function that takes just those and converts no element,
// so any other value is the engine's error, as it is the rule's when written out.
func listAt(old, access string) string {
	return "reverse(reverse(concat(" + presentAt(old, access) + ", [[]])[0]))"
}

func accessor(key string) string {
	if isIdentifier(key) {
		return "." + key
	}
	return "[" + quote(key) + "]"
}

// merged writes one level of a deep merge, since the engine's own is shallow.
func merged(old, access string, patch *node, indent string) string {
	var removed, entries []string
	for _, it := range patch.items {
		switch key := indent + "  " + objectKey(it.name) + " = "; {
		case it.value.isNull():
			removed = append(removed, quote(it.name))
		case it.value.is(objectShape):
			entries = append(entries, key+merged(old, access+accessor(it.name), it.value, indent+"  "))
		default:
			entries = append(entries, key+it.value.argument(indent+"  "))
		}
	}
	text := objectAt(old, access)
	if len(removed) > 0 {
		text = fmt.Sprintf("{ for k, v in %s : k => v if !contains([%s], k) }", text, strings.Join(removed, ", "))
	}
	if len(entries) == 0 {
		return text
	}
	return "merge(" + text + ", {\n" + strings.Join(entries, "\n") + "\n" + indent + "})"
}

// nestedAppend writes the objects on the path down to a list, and that list with v.
func nestedAppend(old, access string, path []segment, v *node, key, indent string) string {
	if len(path) == 0 {
		return appended(listAt(old, access), v, key, indent)
	}
	name := path[0].name
	inner := nestedAppend(old, access+accessor(name), path[1:], v, key, indent+"  ")
	return fmt.Sprintf("merge(merge(%s...), {\n%s  %s = %s\n%[2]s})", presentAt(old, access), indent, objectKey(name), inner)
}

// appended writes list with v at its end, or in place of the elements that have
// v's key.
func appended(list string, v *node, key, indent string) string {
	if key == "" {
		return "concat(" + list + ", [" + v.argument(indent) + "])"
	}
	same := fmt.Sprintf("try(v%s == tap_list.new%[1]s, false)", accessor(key))
	return strings.Join([]string{
		"[for tap_list in [{",
		"  old = " + list,
		"  new = " + v.argument(indent+"  "),
		"}] : concat(",
		"  [for v in tap_list.old : [v, tap_list.new][" + same + " ? 1 : 0]],",
		"  [for new in [tap_list.new] : new if length([for v in tap_list.old : v if " + same + "]) == 0],",
		")][0]",
	}, "\n"+indent)
}

// isSurelyList reports whether n is of a form that yields a tuple.
func isSurelyList(n *node) bool {
	if n.is(tupleShape) {
		return true
	}
	loop, ok := withoutParentheses(n.expr).(*hclsyntax.ForExpr)
	return ok && loop.KeyExpr == nil
}
