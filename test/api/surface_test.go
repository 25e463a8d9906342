package api

import (
	"fmt"
	"go/types"
	"strings"
)

// A surface is what other programs can see of a package. It maps each exported
// name, such as "guard.Record.Name", to the facts that they may rely on.
//
// It does not show where a type is declared. An alias of an internal type has the
// same surface as a type of the package's own with the same fields and methods.
type surface map[string][]string

// A surveyor works out the surface of one package.
type surveyor struct {
	surface surface
	names   map[*types.TypeName]string // what each type of this module is called in the surface
}

func surfaceOf(pkg *types.Package) surface {
	s := surveyor{surface: surface{}, names: map[*types.TypeName]string{}}
	exported := map[string]types.Object{}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		name = pkg.Name() + "." + name
		exported[name] = object
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok && isTypeName(object) {
			s.names[named.Obj()] = name
		}
	}

	for name, object := range exported {
		switch object := object.(type) {
		case *types.TypeName:
			s.addType(name, types.Unalias(object.Type()))
		case *types.Const:
			s.add(name, "const %s = %s", s.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			s.add(name, "var %s", s.spell(object.Type()))
		default:
			if name == entryPoint {
				s.add(name, "func")
				continue
			}
			s.add(name, "%s", s.spell(object.Type()))
		}
	}
	return s.surface
}

// entryPoint is the function that tf itself calls. Its types are internal, so no other program can use it, and they are free to change.
const entryPoint = "guard.Judge"

func isTypeName(object types.Object) bool {
	_, ok := object.(*types.TypeName)
	return ok
}

func (s surveyor) add(name, format string, args ...any) {
	s.surface[name] = append(s.surface[name], fmt.Sprintf(format, args...))
}

func (s surveyor) addType(name string, t types.Type) {
	s.add(name, "type %s", s.spell(t)) // This differs from name if two names share one type.
	if types.Comparable(t) {
		s.add(name, "comparable")
	}
	if _, isStruct := t.Underlying().(*types.Struct); isStruct {
		s.add(name, "struct")
		s.addFields(name, "field", t, map[types.Type]bool{})
	} else {
		s.add(name, "%s", s.spell(t.Underlying()))
	}

	for sort, receiver := range map[string]types.Type{"method": t, "pointer method": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				s.add(name+"."+method.Obj().Name(), "%s %s", sort, s.spell(method.Type()))
			}
		}
	}
}

// addFields tells a promoted field from a struct's own, because a composite literal cannot set it.
func (s surveyor) addFields(name, kind string, t types.Type, seen map[types.Type]bool) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct || seen[fields] {
		return
	}
	seen[fields] = true
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if field.Exported() {
			s.add(name+"."+field.Name(), "%s %s", kind, s.spell(field.Type()))
		}
		if field.Exported() && fields.Tag(i) != "" {
			s.add(name+"."+field.Name(), "tagged %s", fields.Tag(i))
		}
		if field.Embedded() {
			s.addFields(name, "promoted field", field.Type(), seen)
		}
	}
}

// spell writes a type without the names of parameters, and with the names that the package gives its types.
func (s surveyor) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return s.nameOf(t)
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Signature:
		if t.Variadic() {
			return "variadic func" + s.spell(t.Params()) + s.spell(t.Results())
		}
		return "func" + s.spell(t.Params()) + s.spell(t.Results())
	case *types.Tuple:
		var parts []string
		for v := range t.Variables() {
			parts = append(parts, s.spell(v.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	case *types.Struct:
		var parts []string
		for i := range t.NumFields() {
			parts = append(parts, t.Field(i).Name()+" "+s.spell(t.Field(i).Type())+" "+t.Tag(i))
		}
		return "struct{" + strings.Join(parts, "; ") + "}"
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
		return t.String()
	default:
		return t.String()
	}
}

// nameOf also adds to the surface a type of this module that the package hands out without naming it.
func (s surveyor) nameOf(t *types.Named) string {
	if name, known := s.names[t.Obj()]; known {
		return name
	}
	if t.Obj().Pkg() == nil || !strings.HasPrefix(t.Obj().Pkg().Path(), module) {
		return t.String()
	}
	name := strings.TrimPrefix(t.String(), module)
	s.names[t.Obj()] = name
	s.addType(name, t)
	return name
}
