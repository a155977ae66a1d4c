"""What people call each column, in several languages."""

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")

# Columns, then their headers in the order of LANGUAGES. English stands in for a language that is left out.
_TABLE = """
first_name: first name,first name,fname,forename,given name,first,firstname | vorname | prénom | nombre | nome
    | voornaam | nome,primeiro nome
middle_name: middle name,middle,mname | zweiter vorname | deuxième prénom | segundo nombre | secondo nome
    | tweede naam | nome do meio
surname: last name,last name,lname,surname,family name,last | nachname,familienname,name | nom,nom de famille
    | apellido,apellidos | cognome | achternaam | sobrenome,apelido
full_name: name,name,full name,contact,customer name,contact name,person,member | name,kunde | nom,nom complet
    | nombre,nombre completo | nominativo,nome | naam,volledige naam | nome,nome completo
customer: customer,customer name,client,buyer | kunde | client | cliente | cliente | klant | cliente
suffix: suffix,name suffix,generation | namenszusatz | suffixe | sufijo | suffisso | achtervoegsel | sufixo
sex: sex,gender | geschlecht | sexe | sexo | sesso | geslacht | sexo
born: dob,dob,date of birth,birth date,birthday,born | geburtsdatum,geb datum | date de naissance,naissance
    | fecha de nacimiento,fecha nac | data di nascita | geboortedatum | data de nascimento,nascimento
birth_year: birth year,yob,year of birth | geburtsjahr | année de naissance | año de nacimiento | anno di nascita
    | geboortejaar | ano de nascimento
age: age | alter | âge | edad | età | leeftijd | idade
person_id: member no,ssn,national id,patient id,customer no,mrn | kundennummer,ausweisnr | numéro client | dni,nif
    | codice fiscale | bsn,klantnummer | cpf
email: email,email,e-mail,email address,mail | e-mail,email | courriel,email | correo,correo electrónico
    | email,posta elettronica | e-mail,emailadres | e-mail,email
phone: phone,phone,tel,telephone,phone number,phone no,contact number | telefon,tel,rufnummer | téléphone,tél
    | teléfono,tel | telefono | telefoon,telefoonnummer | telefone,fone
street: address,street,addr1,address1,street address,address line 1,addr | straße,anschrift,adresse | adresse,rue
    | dirección,calle,domicilio | indirizzo,via | adres,straat | endereço,rua,logradouro
address: address,full address,location,mailing address | adresse,anschrift | adresse | dirección | indirizzo | adres
    | endereço,morada
flat: addr2,unit,apt,address line 2 | wohnung | appartement | piso | interno | toevoeging | complemento
city: city,city,town,locality,suburb | ort,stadt,wohnort | ville,commune | ciudad,localidad,municipio | città,comune
    | plaats,woonplaats | cidade,município
region: state,region,province,county | bundesland | région,département | provincia | provincia | provincie | estado,uf
postcode: zip,zip code,postcode,postal code,post code | plz,postleitzahl | code postal,cp | código postal,cp | cap
    | postcode | cep,código postal
latitude: lat,latitude | breite,lat | latitude,lat | latitud | latitudine | breedtegraad,lat | latitude
longitude: lon,longitude,lng,long | länge,lon | longitude,lon | longitud | longitudine | lengtegraad,lon | longitude
occupation: job title,occupation,position,role | beruf,position | profession,poste | profesión,cargo | professione
    | beroep,functie | profissão,cargo
company: company,employer,organisation,org | firma,arbeitgeber | société,employeur | empresa | azienda
    | bedrijf,werkgever | empresa
firm: name,name,company,company name,business name,vendor,account name,organization | firma,firmenname,name
    | raison sociale,entreprise,nom | razón social,empresa,nombre | ragione sociale,denominazione | bedrijfsnaam,naam
    | razão social,empresa
supplier: vendor,supplier,vendor name,payee | lieferant,kreditor | fournisseur | proveedor | fornitore | leverancier
    | fornecedor
institution: institution,affiliation,organization | einrichtung | établissement | institución | istituto | instelling
    | instituição
name: name | name,bezeichnung | nom | nombre | nome | naam | nome
text: text,record,entry,details,description | text,eintrag | texte | texto | testo | tekst | texto
website: website,url,web,homepage | webseite | site web | sitio web | sito web | website | site
registration: tax id,vat no,reg no,ein,company number | ust-idnr | siren | cif | partita iva | kvk nummer | cnpj
category industry: category,type,segment | kategorie,art | catégorie | categoría,tipo | categoria | categorie
    | categoria
director: director,ceo,owner | inhaber | dirigeant | gerente | titolare | directeur | diretor
film_director: director,directed by | regie | réalisateur | director | regista | regisseur | diretor
founded: founded,established,year founded | gründung | création | fundación | fondazione | opgericht | fundação
revenue: revenue,sales,turnover | umsatz | chiffre affaires | ingresos | fatturato | omzet | receita
staff: employees,staff,headcount | mitarbeiter | effectif | empleados | dipendenti | medewerkers | funcionários
title: title,title,name | titel | titre | título | titolo | titel | título
event: event,name,title,competition | veranstaltung | événement | evento | evento | evenement | evento
author: author,writer,creator,author name | autor,verfasser | auteur | autor | autore | auteur | autor
authors: authors,author,author list | autoren | auteurs | autores | autori | auteurs | autores
coauthors: coauthors,co-authors,collaborators,team | koautoren | coauteurs | coautores | coautori | coauteurs
    | coautores
artist: artist,performer,band | künstler | artiste | artista | artista | artiest | artista
collection: album,series,collection | reihe | collection | colección | raccolta | reeks | coleção
year: year,year,yr | jahr | année | año | anno | jaar | ano
genre: genre,genres,category | genre | genre | género | genere | genre | gênero
publisher: publisher,label,studio | verlag | éditeur | editorial | editore | uitgever | editora
venue: journal,venue,source title,publication | zeitschrift | revue | revista | rivista | tijdschrift | periódico
volume: volume,vol | band | volume | volumen | volume | jaargang | volume
pages: pages,pp | seiten | pages | páginas | pagine | paginas | páginas
number: number,no,track | nummer | numéro | número | numero | nummer | número
minutes length duration: duration,length,runtime | dauer | durée | duración | durata | duur | duração
product: title,name,product,product name,description,item | artikel,bezeichnung | produit,désignation | producto
    | prodotto | product,omschrijving | produto
item description: description,item,details | beschreibung | libellé | descripción | descrizione | omschrijving
    | descrição
brand: brand,manufacturer,make | marke,hersteller | marque | marca | marca | merk | marca
model: model,mpn,model no,part number,sku | modell,artikelnummer | modèle,référence | modelo | modello | model | modelo
barcode: ean,upc,gtin,barcode
size: size,capacity | größe | taille | tamaño | taglia | maat | tamanho
colour: color,colour | farbe | couleur | color | colore | kleur | cor
price: price,unit price,list price,cost | preis | prix | precio | prezzo | prijs | preço
seller: seller,shop,merchant,store | händler | vendeur | vendedor | venditore | verkoper | loja
amount: amount,total,amt,value | betrag | montant | importe | importo | bedrag | valor
quantity: quantity,qty | menge | quantité | cantidad | quantità | aantal | quantidade
reference: invoice no,invoice number,invoice,inv num,reference,ref | rechnungsnummer,belegnr | numéro de facture
    | factura,num factura | numero fattura | factuurnummer | nota fiscal,fatura
account: account,account no,acct | konto | compte | cuenta | conto | rekening | conta
date: date,date,day,txn date | datum | date | fecha | data | datum | data
time: time,timestamp,datetime,event time | zeitpunkt | horodatage | fecha hora | data ora | tijdstip | data hora
clock: time,time utc | uhrzeit | heure | hora | ora | tijd | hora
source: source,src,source system,feed | quelle | source | fuente | fonte | bron | fonte
observer: observer,station,agency,source,reported by,network | melder,quelle | observateur | observador | osservatore
    | waarnemer | observador
magnitude: magnitude,mag,intensity,level | stärke | magnitude | magnitud | magnitudo | sterkte | magnitude
depth: depth,altitude,height | tiefe | profondeur | profundidad | profondità | diepte | profundidade
carrier: carrier,airline,operator | betreiber | transporteur | compañía | vettore | vervoerder | companhia
service: flight,service,train no | flug | vol | vuelo | volo | vlucht | voo
origin: origin,from | von | origine | origen | origine | van | origem
destination: destination,to,dest | nach | destination | destino | destinazione | naar | destino
departure: scheduled departure,sched dep,departs | abfahrt | départ | salida | partenza | vertrek | partida
arrival: scheduled arrival,sched arr,arrives | ankunft | arrivée | llegada | arrivo | aankomst | chegada
row_key: row key,uuid,guid,hash
record_no: record no,row,rec id,seq | lfd nr | numéro de ligne | registro | progressivo | volgnummer | registro
updated_at: updated at,last modified,modified | geändert am | modifié le | actualizado | aggiornato | gewijzigd
    | atualizado em
created: created,created at,date added,import date | erstellt am | créé le | fecha de alta | creato il | aangemaakt
    | criado em
comment: comment,notes,remarks | bemerkung | commentaire | observaciones | note | opmerking | observações
status: status | status | statut | estado | stato | status | situação
"""


def _parsed() -> dict[str, dict[str, list[str]]]:
    words = {}
    for line in _TABLE.replace("\n    ", " ").strip().splitlines():
        columns, headers = line.split(": ")
        by_language = dict(zip(LANGUAGES, (part.split(",") for part in headers.split(" | ")), strict=False))
        words |= dict.fromkeys(columns.split(), by_language)
    return words


WORDS = _parsed()
