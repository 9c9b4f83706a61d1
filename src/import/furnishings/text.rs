//! Text components, as JSON or as NBT, flattened into letters with their styles.

use serde_json::{Map, Value, json};

use crate::builtin::channels;
use crate::import::tag::Tag;

/// The most that the game lets a line of a sign hold.
const MOST_LETTERS: usize = 384;
const MOST_DEPTH: usize = 16;
/// From this data version on, a component is NBT, and a string is only its text.
const FIRST_NBT_VERSION: i32 = 4298;

/// In the order of their formatting codes.
const COLOURS: [(&str, u32); 16] = [
    ("black", 0x000000),
    ("dark_blue", 0x0000aa),
    ("dark_green", 0x00aa00),
    ("dark_aqua", 0x00aaaa),
    ("dark_red", 0xaa0000),
    ("dark_purple", 0xaa00aa),
    ("gold", 0xffaa00),
    ("gray", 0xaaaaaa),
    ("dark_gray", 0x555555),
    ("blue", 0x5555ff),
    ("green", 0x55ff55),
    ("aqua", 0x55ffff),
    ("red", 0xff5555),
    ("light_purple", 0xff55ff),
    ("yellow", 0xffff55),
    ("white", 0xffffff),
];
const FLAGS: [&str; 4] = ["bold", "strikethrough", "underlined", "italic"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    pub colour: Option<[u8; 3]>,
    /// In the order of [`FLAGS`] and of their formatting codes.
    pub flags: [bool; 4],
}

pub type Line = Vec<(char, Style)>;

/// A component of any version, as the shortest JSON that looks the same.
pub fn normalise(component: Tag, version: Option<i32>) -> String {
    let may_be_json = version.is_none_or(|version| version < FIRST_NBT_VERSION);
    let json = component.text().filter(|_| may_be_json).and_then(|text| serde_json::from_str(&text).ok());
    // The game reads JSON leniently, so a bare number is its own text.
    let json = json.filter(|json: &Value| !json.is_number() && !json.is_boolean());
    let line = letters(&json.unwrap_or_else(|| to_json(component, 0)));
    let span = |run: &[(char, Style)]| {
        let (text, Style { colour, flags }) = (String::from_iter(run.iter().map(|letter| letter.0)), run[0].1);
        let colour = colour.map(|[r, g, b]| ("color".into(), format!("#{r:02x}{g:02x}{b:02x}").into()));
        let flags = FLAGS.iter().zip(flags).filter(|flag| flag.1).map(|(&name, _)| (name.into(), true.into()));
        let style: Vec<(String, Value)> = colour.into_iter().chain(flags).collect();
        if style.is_empty() {
            text.into()
        } else {
            Map::from_iter(style.into_iter().chain([("text".into(), text.into())])).into()
        }
    };
    match &Vec::<Value>::from_iter(line.chunk_by(|a, b| a.1 == b.1).map(span))[..] {
        [] => json!(""),
        [only] => only.clone(),
        spans => json!({"text": "", "extra": spans}),
    }
    .to_string()
}

/// The inverse of [`normalise`].
pub fn line(json: &str) -> Line {
    letters(&serde_json::from_str(json).unwrap_or_default())
}

fn to_json(tag: Tag, depth: usize) -> Value {
    if depth > MOST_DEPTH {
        Value::Null
    } else if tag.is_compound() {
        tag.entries().map(|(key, value)| (key, to_json(value, depth + 1))).collect()
    } else {
        let list = || tag.items().take(MOST_LETTERS).map(|item| to_json(item, depth + 1)).collect();
        tag.text().map(Value::from).or_else(|| tag.int().map(Value::from)).unwrap_or_else(list)
    }
}

fn letters(component: &Value) -> Line {
    let mut line = Line::new();
    flatten(component, Style::default(), &mut line);
    line
}

/// Returns the component's own style, which a list's first item hands to the rest.
fn flatten(component: &Value, inherited: Style, line: &mut Line) -> Style {
    let mut style = inherited;
    match component {
        Value::String(text) => push_coded(text, style, line),
        Value::Array(items) => {
            style = items.first().map_or(style, |first| flatten(first, style, line));
            items.iter().skip(1).for_each(|item| _ = flatten(item, style, line));
        }
        Value::Object(fields) => {
            style.colour = component["color"].as_str().and_then(colour_named).or(style.colour);
            for (flag, name) in style.flags.iter_mut().zip(FLAGS) {
                *flag = component[name].as_bool().or(component[name].as_i64().map(|set| set != 0)).unwrap_or(*flag);
            }
            // A list that mixes strings and compounds wraps each string under an empty key.
            let content = ["text", "", "fallback", "translate", "keybind"].iter().find_map(|&key| fields.get(key));
            let extra = component["extra"].as_array().into_iter().flatten();
            content.into_iter().chain(extra).for_each(|part| _ = flatten(part, style, line));
        }
        _ => {}
    }
    style
}

/// Adds text in which a section sign starts a formatting code.
fn push_coded(text: &str, base: Style, line: &mut Line) {
    let (mut letters, mut style) = (text.chars(), base);
    while let Some(letter) = letters.next().filter(|_| line.len() < MOST_LETTERS) {
        if letter != '§' {
            line.push((letter, style));
            continue;
        }
        match letters.next().and_then(|code| code.to_digit(36)).map(|code| code as usize) {
            Some(code @ ..16) => style = Style { colour: Some(channels(COLOURS[code].1)), ..Style::default() },
            Some(code @ 21..=24) => style.flags[code - 21] = true,
            Some(27) => style = base,
            _ => {}
        }
    }
}

fn colour_named(name: &str) -> Option<[u8; 3]> {
    let listed = || COLOURS.iter().find(|colour| colour.0 == name).map(|colour| colour.1);
    name.strip_prefix('#').map_or_else(listed, |digits| u32::from_str_radix(digits, 16).ok()).map(channels)
}
