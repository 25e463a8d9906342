// Package tree is the patcher's middle layer: one block as a tree that paths walk
// and that can be edited without disturbing the text around an edit.
//
// A [Node] is an expression or a body, in native or JSON syntax. It is cut into
// items only when a path leads into it, and always adds up to its text. An [Editor]
// replaces, inserts and removes items, and notes who wrote each piece.
//
// Over the nodes lies the view that rules have. A [Container] is an object, a list,
// a [Body] merged with its override files, or the [BlockList] of one type of nested
// block. [Place.Resolve] walks a [Path] through containers.
//
// An expression is "written out" if its text tells its value or its items. Any other,
// such as local.x or a function call, is "opaque": only the engine can evaluate it.
package tree
