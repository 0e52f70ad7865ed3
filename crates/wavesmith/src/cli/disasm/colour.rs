//! Colour on a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use wavesmith_isa::continues_name;

const COMMENT: Style = Style::new().dimmed();
const LABEL: Style = AnsiColor::Yellow.on_default().bold();
const DIRECTIVE: Style = AnsiColor::Magenta.on_default();
const MNEMONIC: Style = Style::new().bold();
const REGISTER: Style = AnsiColor::Cyan.on_default();
const NUMBER: Style = AnsiColor::Green.on_default();

#[derive(clap::Args)]
pub struct Colour {
    /// When to colour the output
    #[arg(long = "color", value_name = "WHEN", default_value = "auto")]
    choice: clap::ColorChoice,
}

impl Colour {
    /// Whether standard output gets colour.
    pub fn is_on(&self) -> bool {
        match self.choice {
            clap::ColorChoice::Auto => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        }
    }
}

/// Colours recovered source, which arrives in whole lines.
pub struct Highlighter<'a> {
    output: &'a mut dyn Write,
}

impl<'a> Highlighter<'a> {
    pub fn new(output: &'a mut dyn Write) -> Highlighter<'a> {
        Highlighter { output }
    }
}

impl Write for Highlighter<'_> {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        let mut coloured = Vec::with_capacity(2 * lines.len());
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            highlight(line, &mut coloured)?;
        }
        self.output.write_all(&coloured).map(|()| lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

fn highlight(line: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
    let is_statement = line.starts_with(b"\t");
    let is_label = !is_statement && line.ends_with(b":\n") && !line.starts_with(b" ");
    let (mut rest, mut is_first) = (line, true);
    while let Some(token) = rest.split_off(..token_length(rest)).filter(|token| !token.is_empty()) {
        let style = match token {
            [b';', ..] | [b'/', b'*', ..] => COMMENT,
            [first, ..] if !continues_name(*first) && *first != b'"' => Style::new(),
            [b'.', b'L', ..] => LABEL,
            _ if is_label => LABEL,
            _ if !is_statement => Style::new(),
            [b'.', ..] if is_first => DIRECTIVE,
            _ if is_first => MNEMONIC,
            [b'0'..=b'9', ..] => NUMBER,
            [b'v' | b's' | b'a', b'0'..=b'9' | b'[', ..] | b"vcc" | b"vcc_lo" | b"exec" | b"exec_lo" | b"m0" => {
                REGISTER
            }
            _ => Style::new(),
        };
        is_first &= token.trim_ascii().is_empty();
        write!(output, "{style}")?;
        output.extend_from_slice(token);
        write!(output, "{style:#}")?;
    }
    Ok(())
}

/// The length of the comment, string, register range, word or single byte that starts the text.
fn token_length(text: &[u8]) -> usize {
    let through = |end: u8| text.iter().skip(1).position(|&byte| byte == end).map_or(text.len(), |at| at + 2);
    match text {
        [b';', ..] => text.trim_ascii_end().len(),
        [b'/', b'*', ..] => through(b'/'),
        [b'"', ..] => through(b'"'),
        [b'v' | b's' | b'a', b'[', ..] => through(b']'),
        _ => text.iter().take_while(|&&byte| continues_name(byte)).count().max(1).min(text.len()),
    }
}
