//! Walking the parser's tree, and saying where in the clause an error lies.

use super::arithmetic::{self, Operator};
use super::cast::{self, cast};
use super::compare::{self, compare, negated_if, truth};
use super::functions;
use super::literal;
use super::operand::{Kind, Literal, Operand};
use super::parse::{position, too_deep};
use super::patterns::{self, Test};
use crate::error::{Error, Result, fail};
use crate::file::Contents;
use crate::limits::MAX_CLAUSE_DEPTH;
use crate::names;
use crate::prune::Keys;
use bitsieve::api::{Comparison, Expr, Filter, FloatOrder};
use sqlparser::ast::{self, BinaryOperator, Expr as Node, Spanned, UnaryOperator};
use std::collections::HashMap;
use std::time::SystemTime;

pub struct Binder<'a> {
    file: &'a Contents,
    clause: &'a str,
    now: SystemTime,
    depth: usize,
    /// The columns that have been named, by their paths as written.
    columns: HashMap<Vec<&'a str>, Operand>,
    /// Each node that isn't a literal, operands first.
    bound: Vec<(&'a Node, Expr)>,
}

impl<'a> Binder<'a> {
    pub fn new(file: &'a Contents, clause: &'a str, now: SystemTime) -> Self {
        Self { file, clause, now, depth: 0, columns: HashMap::new(), bound: Vec::new() }
    }

    pub fn compile(mut self, root: &'a Node) -> Result<(Filter, Vec<Keys>)> {
        let condition = self.condition(root)?;
        let compile = |condition: &Expr| Filter::with_float_order(condition, FloatOrder::Sql);
        match compile(&condition.expr()?) {
            Ok(filter) => Ok((filter, condition.keys)),
            Err(error) => {
                // The core doesn't say which node it refused, so find the shortest run of them that it refuses.
                let tests: Vec<_> = self.bound.iter().map(|(_, value)| value.is_null()).collect();
                let ends: Vec<_> = (1..=tests.len()).collect();
                let first = ends.partition_point(|end| compile(&Expr::all(tests[..*end].to_vec())).is_ok());
                Err(self.locate(self.bound.get(first).map_or(root, |(node, _)| node), error.into()))
            }
        }
    }

    fn locate(&self, mut node: &Node, error: Error) -> Error {
        if error.position().is_some() {
            return error;
        }
        // A span is computed by recursion, and a chain of operators may be very long.
        while let Node::BinaryOp { left: first, .. } | Node::Cast { expr: first, .. } = node {
            node = first;
        }
        error.at(position(self.clause, node.span().start))
    }

    fn condition(&mut self, node: &'a Node) -> Result<Operand> {
        truth(&self.bind(node)?).map_err(|error| self.locate(node, error))
    }

    fn bind(&mut self, node: &'a Node) -> Result<Operand> {
        self.depth += 1;
        let bound = if self.depth > MAX_CLAUSE_DEPTH { Err(too_deep()) } else { self.bind_node(node) };
        self.depth -= 1;
        let operand = bound.map_err(|error| self.locate(node, error))?;
        if let (None, Ok(value)) = (operand.as_literal(), operand.expr()) {
            self.bound.push((node, value));
        }
        Ok(operand)
    }

    fn bind_all(&mut self, nodes: impl IntoIterator<Item = &'a Node>) -> Result<Vec<Operand>> {
        nodes.into_iter().map(|node| self.bind(node)).collect()
    }

    fn call(&mut self, name: &str, arguments: impl IntoIterator<Item = &'a Node>) -> Result<Operand> {
        functions::call(name, self.bind_all(arguments)?, self.now)
    }

    fn bind_node(&mut self, node: &'a Node) -> Result<Operand> {
        match node {
            Node::Nested(inner) => self.bind(inner),
            Node::Identifier(name) if name.quote_style.is_some() => self.column(path(node)?).map_err(|error| {
                Error::new(
                    error.kind(),
                    format_args!("{error}. Double quotes are for names, and 'single' ones for text"),
                )
            }),
            Node::Identifier(_) | Node::CompoundIdentifier(_) | Node::CompoundFieldAccess { .. } => {
                self.column(path(node)?)
            }
            Node::Value(value) => literal(&value.value),
            Node::TypedString(typed) => cast(&literal(&typed.value.value)?, cast::named(&typed.data_type)?),
            Node::Cast { kind: ast::CastKind::Cast | ast::CastKind::DoubleColon, expr, data_type, format: None } => {
                cast(&self.bind(expr)?, cast::named(data_type)?)
            }
            Node::Interval(interval) => self.interval(interval),

            Node::UnaryOp { op: UnaryOperator::Not, expr } => negated_if(true, self.condition(expr)?),
            Node::UnaryOp { op: UnaryOperator::Minus, expr } => arithmetic::negate(&self.bind(expr)?),
            Node::UnaryOp { op: UnaryOperator::Plus, expr } => {
                arithmetic::negate(&arithmetic::negate(&self.bind(expr)?)?)
            }
            Node::BinaryOp { op: op @ BinaryOperator::And, .. } => compare::all(self.chain(node, op)?),
            Node::BinaryOp { op: op @ BinaryOperator::Or, .. } => compare::any(self.chain(node, op)?),
            Node::BinaryOp { left, op, right } => binary(self.bind(left)?, op, self.bind(right)?),

            Node::IsNull(value) | Node::IsUnknown(value) => functions::is_null(&self.bind(value)?, false),
            Node::IsNotNull(value) | Node::IsNotUnknown(value) => functions::is_null(&self.bind(value)?, true),
            Node::IsTrue(value) => Ok(Operand::condition(self.condition(value)?.expr()?.is_true())),
            Node::IsNotTrue(value) => Ok(Operand::condition(!self.condition(value)?.expr()?.is_true())),
            Node::IsFalse(value) => Ok(Operand::condition(self.condition(value)?.expr()?.is_false())),
            Node::IsNotFalse(value) => Ok(Operand::condition(!self.condition(value)?.expr()?.is_false())),
            Node::IsDistinctFrom(left, right) => compare(self.bind(left)?, Comparison::Distinct, self.bind(right)?),
            Node::IsNotDistinctFrom(left, right) => {
                compare(self.bind(left)?, Comparison::NotDistinct, self.bind(right)?)
            }
            Node::Between { expr, negated, low, high } => {
                negated_if(*negated, compare::between(self.bind(expr)?, self.bind(low)?, self.bind(high)?)?)
            }
            Node::In { expr, target: ast::InTarget::List(members), negated, global: false } => {
                negated_if(*negated, compare::is_in(self.bind(expr)?, self.bind_all(members)?)?)
            }

            Node::Like { negated, any: false, expr, pattern, escape_char }
            | Node::ILike { negated, any: false, expr, pattern, escape_char } => {
                let like = Test::Like {
                    escape: self.escape(escape_char.as_deref())?,
                    ignores_case: matches!(node, Node::ILike { .. }),
                };
                negated_if(*negated, patterns::test(&self.bind(expr)?, like, &self.bind(pattern)?)?)
            }
            Node::SimilarTo { negated, expr, pattern, escape_char: None } => {
                negated_if(*negated, self.call("regexp_full_match", [&**expr, pattern])?)
            }

            Node::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Node::Function(function) => self.function(function),
            Node::Extract { field, expr, .. } => {
                let part = Operand::literal(Kind::Text, Literal::Bytes(field.to_string().replace('\'', "").into()));
                functions::call("date_part", vec![part, self.bind(expr)?], self.now)
            }
            Node::Position { expr: part, r#in: text } => self.call("position", [&**text, part]),
            Node::Substring { expr, substring_from: Some(start), substring_for, .. } => {
                self.call("substring", [&**expr, start].into_iter().chain(substring_for.as_deref()))
            }
            Node::Substring { expr, substring_for: Some(count), .. } => self.call("left", [&**expr, count]),
            Node::Trim { trim_where, trim_what, expr, trim_characters } => {
                let name = match trim_where {
                    Some(ast::TrimWhereField::Leading) => "ltrim",
                    Some(ast::TrimWhereField::Trailing) => "rtrim",
                    Some(ast::TrimWhereField::Both) | None => "trim",
                };
                self.call(
                    name,
                    [&**expr].into_iter().chain(trim_what.as_deref()).chain(trim_characters.iter().flatten()),
                )
            }
            Node::RLike { .. } => {
                fail!(Unsupported, "DuckDB has no RLIKE or REGEXP: write regexp_matches(text, 'pattern')")
            }
            Node::Exists { .. } | Node::Subquery(_) | Node::In { .. } => {
                fail!(Unsupported, "a subquery is not supported")
            }
            _ => fail!(Unsupported, "this kind of expression is not supported"),
        }
    }

    /// The terms of `a AND b AND c`, which the parser nests to the left.
    fn chain(&mut self, mut node: &'a Node, connective: &BinaryOperator) -> Result<Vec<Operand>> {
        let mut terms = Vec::new();
        while let Node::BinaryOp { left, op, right } = node
            && op == connective
        {
            terms.push(&**right);
            node = left;
        }
        terms.push(node);
        terms.into_iter().rev().map(|term| self.condition(term)).collect()
    }

    fn column(&mut self, path: Vec<&'a str>) -> Result<Operand> {
        if let Some(known) = self.columns.get(&path) {
            return Ok(known.clone());
        }
        let mut found = None;
        let mut parent: &[String] = &[];
        for name in &path {
            let inputs = self.file.named_inputs();
            let fields = inputs.filter_map(|(index, input)| Some((input.path.strip_prefix(parent)?, (index, input))));
            let (index, input) =
                names::find(name, fields.filter(|(rest, _)| rest.len() == 1).map(|(rest, it)| (rest[0].clone(), it)))?;
            parent = &input.path;
            found = Some(Operand::column(self.file, index, input));
        }
        Ok(self.columns.entry(path).or_insert(found.expect("a path has a name")).clone())
    }

    fn escape(&mut self, node: Option<&'a Node>) -> Result<Option<char>> {
        let Some(node) = node else { return Ok(None) };
        match *self.bind(node)?.literal_text("an escape")?.as_bytes() {
            [] => Ok(None),
            [escape @ 1..=0x7f] if !b"%_".contains(&escape) => Ok(Some(escape.into())),
            _ => fail!(Unsupported, "an escape must be one ASCII character, other than % and _"),
        }
    }

    fn case(
        &mut self,
        value: Option<&'a Node>,
        branches: &'a [ast::CaseWhen],
        otherwise: Option<&'a Node>,
    ) -> Result<Operand> {
        let value = value.map(|value| self.bind(value)).transpose()?;
        let mut conditions = Vec::new();
        for branch in branches {
            conditions.push(match &value {
                Some(value) => compare(value.clone(), Comparison::Eq, self.bind(&branch.condition)?)?,
                None => self.condition(&branch.condition)?,
            });
        }
        let mut results = self.bind_all(branches.iter().map(|branch| &branch.result))?;
        results.push(otherwise.map_or(Ok(Operand::null(Kind::Null)), |otherwise| self.bind(otherwise))?);
        compare::case(&conditions, results)
    }

    fn function(&mut self, function: &'a ast::Function) -> Result<Operand> {
        let name = function.name.to_string().to_ascii_lowercase();
        let arguments = match &function.args {
            ast::FunctionArguments::None => Some(Vec::new()),
            ast::FunctionArguments::List(list) if list.duplicate_treatment.is_none() && list.clauses.is_empty() => {
                let plain = |argument: &'a ast::FunctionArg| match argument {
                    ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(value)) => Some(value),
                    _ => None,
                };
                list.args.iter().map(plain).collect()
            }
            _ => None,
        };
        match arguments {
            Some(arguments)
                if function.over.is_none() && function.filter.is_none() && function.within_group.is_empty() =>
            {
                self.call(&name, arguments)
            }
            _ => fail!(Unsupported, "this call of {name} is not supported"),
        }
    }

    fn interval(&mut self, interval: &'a ast::Interval) -> Result<Operand> {
        let amount = self.bind(&interval.value)?;
        match (&interval.leading_field, &interval.last_field) {
            (None, _) => cast(&amount, Kind::INTERVAL),
            (Some(unit), None) => {
                // DuckDB drops the fraction of some units, and keeps that of others.
                let count = match amount.as_literal() {
                    Some(Literal::Count(count)) if amount.kind.is_integer() => Some(*count),
                    _ => amount.literal_text("it").ok().and_then(|text| text.trim().parse().ok()),
                };
                let Some(count) = count else { fail!(Unsupported, "an interval's number must be a literal integer") };
                literal::of_text(&format!("{count} {unit}"), Kind::INTERVAL)
            }
            _ => fail!(Unsupported, "an interval of a range of units is not supported"),
        }
    }
}

/// The names in `a.b` or `a['b']`.
fn path(node: &Node) -> Result<Vec<&str>> {
    match node {
        Node::Identifier(name) => Ok(vec![&name.value]),
        Node::CompoundIdentifier(names) => Ok(names.iter().map(|name| name.value.as_str()).collect()),
        Node::Nested(inner) => path(inner),
        Node::CompoundFieldAccess { root, access_chain } => {
            let mut names = path(root)?;
            for step in access_chain {
                names.push(match step {
                    ast::AccessExpr::Dot(Node::Identifier(name)) => &name.value,
                    ast::AccessExpr::Subscript(ast::Subscript::Index {
                        index: Node::Value(ast::ValueWithSpan { value: ast::Value::SingleQuotedString(name), .. }),
                    }) => name,
                    _ => fail!(Unsupported, "only the fields of structs can be named, not elements or slices"),
                });
            }
            Ok(names)
        }
        _ => fail!(Unsupported, "only a column has fields"),
    }
}

fn literal(value: &ast::Value) -> Result<Operand> {
    match value {
        ast::Value::Null => Ok(Operand::null(Kind::Null)),
        ast::Value::Boolean(truth) => Ok(Operand::literal(Kind::Bool, Literal::Bool(*truth))),
        ast::Value::Number(digits, false) => literal::number(digits),
        ast::Value::SingleQuotedString(text)
        | ast::Value::DollarQuotedString(ast::DollarQuotedString { value: text, .. }) => {
            Ok(Operand::literal(Kind::Untyped, Literal::Bytes(text.as_bytes().into())))
        }
        _ => fail!(Unsupported, "this kind of literal is not supported"),
    }
}

fn binary(left: Operand, operator: &BinaryOperator, right: Operand) -> Result<Operand> {
    use BinaryOperator::*;
    let like = |ignores_case| patterns::test(&left, Test::Like { escape: None, ignores_case }, &right);
    let regex = |options| patterns::regex(&left, &right, options, false);
    let compute = |operator| arithmetic::apply(&left, operator, &right);
    match operator {
        Eq => compare(left, Comparison::Eq, right),
        NotEq => compare(left, Comparison::Ne, right),
        Lt => compare(left, Comparison::Lt, right),
        LtEq => compare(left, Comparison::Le, right),
        Gt => compare(left, Comparison::Gt, right),
        GtEq => compare(left, Comparison::Ge, right),
        Plus => compute(Operator::Add),
        Minus => compute(Operator::Subtract),
        Multiply => compute(Operator::Multiply),
        Divide => compute(Operator::Divide),
        DuckIntegerDivide => compute(Operator::DivideIntegers),
        Modulo => compute(Operator::Remainder),
        BitwiseAnd => compute(Operator::BitAnd),
        PGLikeMatch | PGNotLikeMatch => negated_if(*operator == PGNotLikeMatch, like(false)?),
        PGILikeMatch | PGNotILikeMatch => negated_if(*operator == PGNotILikeMatch, like(true)?),
        PGRegexMatch | PGRegexNotMatch => negated_if(*operator == PGRegexNotMatch, regex("")?),
        PGRegexIMatch | PGRegexNotIMatch => negated_if(*operator == PGRegexNotIMatch, regex("i")?),
        _ => fail!(Unsupported, "the operator {operator} is not supported"),
    }
}
