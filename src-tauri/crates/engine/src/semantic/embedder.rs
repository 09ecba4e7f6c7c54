//! Computes a text's vector as the mean of a BERT model's output over the text's tokens.

use std::fmt::Display;
use std::sync::{Arc, mpsc};

use kitbag_domain::text::{decode_text, truncate_chars};
use kitbag_platform::{Error, Result};
use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use rten_text::tokenizer::{EncodeOptions, Tokenizer};

use super::vectors::{DIMENSIONS, Vector};

/// The sequence length on which the model was trained.
const MAX_TOKENS: usize = 128;
const MAX_INPUT_CHARS: usize = 2_000;

type TokenRequest = (String, mpsc::SyncSender<Result<Vec<u32>>>);

pub struct Embedder {
    model: Model,
    /// The channel to the thread that owns the `Tokenizer`, which is not `Sync`. Dropping it ends the thread.
    tokenizer: mpsc::Sender<TokenRequest>,
    query_pool: InferencePool,
}

/// A single-thread pool for inference. Separate pools do not block each other.
pub struct InferencePool(Arc<ThreadPool>);

impl InferencePool {
    pub fn new() -> Self {
        Self(Arc::new(ThreadPool::with_num_threads(1)))
    }
}

impl Embedder {
    pub fn from_bytes(model: Vec<u8>, tokenizer: Vec<u8>) -> Result<Self> {
        let (sender, requests) = mpsc::channel::<TokenRequest>();
        std::thread::spawn(move || {
            let tokenizer = Tokenizer::from_json(&decode_text(&tokenizer).0).map_err(make_model_error);
            for (text, reply) in requests {
                let options = EncodeOptions { max_chunk_len: Some(MAX_TOKENS), overlap: 0 };
                let encode = |tokenizer: &Tokenizer| tokenizer.encode(&text, Some(options)).map_err(make_model_error);
                let encoded = tokenizer.as_ref().map_err(Clone::clone).and_then(encode);
                let _ = reply.send(encoded.map(|encoded| encoded.into_token_ids()));
            }
        });
        Ok(Self {
            model: Model::load(model).map_err(make_model_error)?,
            tokenizer: sender,
            query_pool: InferencePool::new(),
        })
    }

    pub fn embed_query(&self, text: &str) -> Result<Vector> {
        self.embed_text(text, &self.query_pool)
    }

    pub fn embed_text(&self, text: &str, pool: &InferencePool) -> Result<Vector> {
        let (reply, tokens) = mpsc::sync_channel(1);
        self.tokenizer.send((truncate_chars(text, MAX_INPUT_CHARS).to_owned(), reply)).map_err(make_model_error)?;
        let tokens: Vec<i32> = tokens.recv().map_err(make_model_error)??.into_iter().map(u32::cast_signed).collect();
        let shape = [1, tokens.len()];
        let inputs = [
            ("input_ids", NdTensor::from_data(shape, tokens)),
            ("attention_mask", NdTensor::full(shape, 1)),
            ("token_type_ids", NdTensor::zeros(shape)),
        ];
        let inputs = inputs.into_iter().filter_map(|(name, input)| Some((self.model.find_node(name)?, input.into())));
        let output = *self.model.output_ids().first().ok_or_else(|| make_model_error("it has no output"))?;
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&pool.0)));
        let [states] = self.model.run_n(inputs.collect(), [output], Some(options)).map_err(make_model_error)?;
        let states: NdTensor<f32, 3> = states.try_into().map_err(make_model_error)?;
        if states.size(2) != DIMENSIONS {
            return Err(make_model_error(format!("its vectors have {} dimensions, not {DIMENSIONS}", states.size(2))));
        }
        let mut sum = [0.0; DIMENSIONS];
        states.iter().enumerate().for_each(|(index, state)| sum[index % DIMENSIONS] += state);
        Ok(Vector::from_unnormalized(sum))
    }
}

fn make_model_error(cause: impl Display) -> Error {
    Error::invalid(format!("The embedding model cannot be used: {cause}"))
        .with_hint("Kitbag needs the ONNX file and the tokenizer.json of Xenova/all-MiniLM-L6-v2.")
}
